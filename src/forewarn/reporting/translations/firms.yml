# The lists of firms and the page of one firm. The page's script reads the keys that start with js_.
words:
  status_forecast: [Forecast, 预测]
  status_test_failed: [Test failed, 已触及警示情形]
  status_report_overdue: [Report overdue, 报告逾期]
  status_already_in_distress: [Already in distress, 已处于困境]
  status_not_ranked: [Not ranked, 未排名]
  status_total: [Total, 合计]

  tile_ranked: [Firms with a forecast, 给出预测的公司]
  tile_portfolio: [Holdings with a forecast, 给出预测的持仓]
  tile_alerts: [Forecasts on alert, 预测性预警]
  tile_facts: [Test failed or report overdue, 已触及警示情形或报告逾期]
  tile_changes: [Changed since the last list, 较上期名单有变化]
  tile_apart: [Not ranked, 未排名]
  tile_exposure: [Of the position is on alert, 预警持仓占比]
  tile_distressed: [Of the position is already in distress, 已处于困境的持仓占比]
  list_forecasts: [Forecasts, 预测]
  changes_note: ["Against the list of {day}. The gravest come first.", "与 {day} 的名单相比，按严重程度排列。"]
  ranks_note:
    - Ranks count the firms that failed a test too. Those are in the next list.
    - 排名包含已触及警示情形的公司，它们列在下一张表中。
  facts_note:
    - These are facts and not forecasts. They are always alerts, and take none of the alert capacity.
    - 这些是事实而不是预测。它们始终列为预警，且不占用预警名额。
  status_source: ["Status is taken from: {source}.", "状态来源：{source}。"]
  legend_alert: ["On alert: {rule}", "预警：{rule}"]
  how_to_read: [How to read the list, 名单说明]
  no_script:
    - The list of firms needs JavaScript. The same list is in watchlist.xlsx.
    - 公司列表需要启用 JavaScript。同一名单也见 watchlist.xlsx。

  search: ["Code, name or reason", 代码、名称、曾用名或原因]
  show_all: [All firms, 全部公司]
  show_alert: [On alert, 预警公司]
  show_changed: [Changed since the last list, 较上期有变化]
  show_downgraded: [Downgraded in a year, 等级较一年前下调]
  show_gaps: [With data gaps, 有数据缺失]
  all_board: [All boards, 全部板块]
  no_board: [No board, 无板块]
  all_industry: [All industries, 全部行业]
  no_industry: [No industry, 无行业]
  clear: [Clear, 清除筛选]
  export: [Export CSV, 导出 CSV]
  print: [Print, 打印]
  no_match:
    - No listed firm fits this search and these filters, ranked or not. Check the code or the name.
    - 无论是否排名，都没有符合搜索和筛选条件的上市公司。请核对代码或名称。
  no_match_portfolio:
    - No holding fits this search and these filters. This report has only the portfolio's firms.
    - 没有符合搜索和筛选条件的持仓。本报告只包含组合内的公司。

  js_colon: [": ", ：]
  js_comma: [", ", ，]
  js_rank: ["{rank} of {firms}", "{rank} / {firms}"]
  js_rank_of: ["Rank of {firms}", "排名（共 {firms}）"]
  js_change: ["In a year, pts", 较一年前（百分点）]
  js_change_since_last: ["Since last list, pts", 较上期（百分点）]
  js_reason: [Main reason, 主要原因]
  js_no_reason: [Nothing stands out, 无突出的不利因素]
  js_last_report: ["The last report is for the period to {latest_report}.", "最近一期报告截至 {latest_report}。"]
  js_what: [What it shows, 具体情形]
  js_what_changed: [What changed, 变化]
  js_why_apart: [Why it is not ranked, 未排名的原因]
  js_more: ["Show {count} more", "再显示 {count} 家"]
  js_printed: ["Selection: {filters}", "筛选条件：{filters}"]

  # One firm
  js_former: ["Formerly {names}", "曾用名：{names}"]
  js_since: ["since {since}", "自 {since} 起"]
  js_is_apart: ["Not ranked: {status}.", "未排名：{status}。"]
  js_is_fact:
    - "{status}. This is a fact and not a forecast, so the firm is an alert whatever a model says."
    - "{status}。这是事实而不是预测，因此无论模型如何评分都列为预警。"
  js_warned: ["On alert for a fact: {warning}.", "因下列事实列为预警：{warning}。"]
  js_risk_on_alert: ["Risk, on alert", 风险（预警中）]
  js_changes: ["Since the last list: {changes}", "较上期名单：{changes}"]
  js_gaps: ["Data gaps: {data_gaps}", "数据缺失：{data_gaps}"]
  js_in_yuan: [Amounts are in yuan., 金额单位为元。]
  js_in_own_unit: [Amounts are in the unit of the input files., 金额沿用输入文件的单位。]
  firm_years: [Five years, 近五年]
  firm_quarters: [The latest quarters, 最近各季（单季）]
  item_revenue: [Revenue, 营业收入]
  item_parent_profit: [Owners' profit, 归母净利润]
  item_parent_equity: [Owners' equity, 归母净资产]
  item_cash: [Cash, 货币资金]
  item_total_liabilities: [Liabilities, 负债合计]
  item_short_loans: [Short-term loans, 短期借款]
  item_long_loans: [Long-term debt, 长期借款]
  item_goodwill: [Goodwill, 商誉]
  item_opinion: [Audit opinion, 审计意见]
  js_tests: ["The exchange's tests, on the report for {year}", "交易所风险警示标准（{year} 年年报）"]
  js_test: [Test, 情形]
  js_limit: [Limit, 标准]
  js_distance: [Distance, 距离]
  js_test_from: ["{test}, from {since}", "{test}（{since} 年起）"]
  js_test_years: ["{count} in a row", "连续 {count} 年"]
  js_test_years_away: ["{count} short of the limit", "尚差 {count} 年"]
  js_test_above: ["{gap} above the limit", "高于标准 {gap}"]
  js_test_below: ["{gap} below the limit", "低于标准 {gap}"]
  js_test_other_condition: [its other condition is not met, 另一条件未满足]
  js_test_passed: [Passed, 未触及]
  js_test_failed: [Failed, 已触及]
  js_test_would_fail: [Would fail on these figures, 按此数据将触及]
  js_test_unknown: [Not in the data, 数据缺失]
  firm_history: [Risk on each year's list, 历年名单上的风险]
  js_now: [Now, 本期]
  js_fact: [fact, 事实]
  js_within: [Chance by the end of each year, 截至各年年末的累计概率]
  js_hazard: [Chance in each year alone, 各年单独的概率]
  firm_reasons: ["What raises and lowers the model's score, by topic", 推高与降低模型评分的因素（按类合计）]
  js_firm: [Firm, 本公司]
  js_median: [Peer median, 同业中位数]
  js_effect: [Effect on the odds, 发生比倍数]
  js_peers: ["Ratios against peers in {industry} (100 is the riskiest)", "财务比率与同业比较：{industry}（分位 100 为风险最高）"]
  js_market: [Ratios against the market (100 is the riskiest), 财务比率与全市场比较（分位 100 为风险最高）]

  # Changes, what if, and a portfolio's exposure
  column_detail: [Why, 缘由]
  column_risk_before: [Risk before, 此前风险]
  column_grade_before: [Grade before, 此前等级]
  column_last_list: [Last list, 上期名单日]
  column_case: [Case, 情形]
  column_changes: [Changes, 假设的变动]
  column_revenue: [Revenue, 营业收入]
  column_net_profit: [Net profit, 净利润]
  column_equity: [Equity, 净资产]
  column_total_assets: [Total assets, 总资产]
  case_before: [As reported, 按已披露数据]
  case_after: [After the changes, 假设变动后]
  sheet_changes: [Changes, 名单变化]
  what_if_note:
    - Each firm as reported, and after the changes that were asked for. The lists above are as reported.
    - 各公司按已披露数据的结果，以及施加假设变动后的结果。上文的名单仍按已披露数据。
  exposure: [Exposure, 风险敞口]
  exposure_note:
    - Positions are in the portfolio's own unit. Grades are those of the forecasts.
    - 持仓沿用组合文件的单位。等级仅针对给出预测的公司。
  column_band: [Status or grade, 状态或等级]
  column_holdings: [Holdings, 持仓数]
  column_on_alert: [On alert, 其中预警]
