# A firm's reasons. reporting/sentences.py says how the keys and the braces are read.
words:
  topic_earnings: [Earnings, 盈利]
  topic_sales: [Sales and margins, 收入与毛利]
  topic_equity: [Equity, 净资产]
  topic_debt: [Debt, 负债]
  topic_liquidity: [Cash and liquidity, 现金与流动性]
  topic_assets: [Asset quality, 资产质量]
  topic_audit: [Audit, 审计]
  topic_market: [Share price, 市场表现]
  topic_tests: [Exchange tests, 风险警示标准]
  topic_history: [Earlier distress, 既往困境]

  opinion_0: [unqualified, 标准无保留意见]
  opinion_1: [unqualified with emphasis, 带强调事项段的无保留意见]
  opinion_2: [qualified, 保留意见]
  opinion_3: [adverse or disclaimed, 否定或无法表示意见]
  opinion_adverse: [adverse, 否定意见]
  opinion_disclaimed: [disclaimed, 无法表示意见]
  yuan: ["{sign}¥{amount}", "{sign}{amount}元"]
  to_month_3: ["the first quarter of {year}", "{year} 年一季度"]
  to_month_6: ["the first half of {year}", "{year} 年上半年"]
  to_month_9: ["the first nine months of {year}", "{year} 年前三季度"]

  full_stop: [".", 。]
  reason: ["{name} is {value}, against {median} for its peers.", "{name}为 {value}，同业中位数为 {median}。"]
  reason_alone: ["{name} is {value}.", "{name}为 {value}。"]
  reason_flag: ["{name}: {value}, unlike most of its peers.", "{name}：{value}，与多数同业不同。"]
  lowest: ["lowest {share}", "最低的 {share}"]
  highest: ["highest {share}", "最高的 {share}"]
  reason_documents: [The wording of its documents raises the risk., 公司文本的措辞推高了风险。]

  # Earnings
  reason_low_roa:
    - It earned only {net_profit} in {year}, a return on assets of {value} against {median} for its peers.
    - "{year} 年净利润仅 {net_profit}，总资产净利润率为 {value}，同业中位数为 {median}。"
  reason_low_roa_negative:
    - It lost {minus_net_profit} in {year}, a return on assets of {value} against {median} for its peers.
    - "{year} 年亏损 {minus_net_profit}，总资产净利润率为 {value}，同业中位数为 {median}。"
  reason_low_recurring_roa_negative:
    - Without non-recurring items it lost {minus_recurring_profit} in {year}, {value} of assets against {median} for its peers.
    - "{year} 年扣除非经常性损益后亏损 {minus_recurring_profit}，与总资产之比为 {value}，同业中位数为 {median}。"
  reason_low_operating_roa_negative:
    - Its operations lost {minus_operating_profit} in {year}, {value} of assets against {median} for its peers.
    - "{year} 年营业亏损 {minus_operating_profit}，与总资产之比为 {value}，同业中位数为 {median}。"
  reason_low_interim_roa:
    - It earned only {interim_parent_profit} in {period}, {value} of assets against {median} for its peers.
    - "{period}归母净利润仅 {interim_parent_profit}，占总资产的 {value}，同业中位数为 {median}。"
  reason_low_interim_roa_negative:
    - It lost {minus_interim_parent_profit} in {period}, {value} of assets against {median} for its peers.
    - "{period}亏损 {minus_interim_parent_profit}，与总资产之比为 {value}，同业中位数为 {median}。"
  reason_high_losses_in_three_years:
    - It lost money in {value} of the last 3 years. Profit was {earlier_parent_profit}, {prior_parent_profit} and, in {year}, {parent_profit}.
    - 近三年中有 {value} 年亏损，{year} 年归母净利润为 {parent_profit}，此前两年依次为 {earlier_parent_profit}、{prior_parent_profit}。

  # Sales
  reason_low_revenue_growth_negative:
    - Revenue fell from {prior_revenue} to {revenue} in {year}, a change of {value} against {median} for its peers.
    - "{year} 年营业收入由 {prior_revenue}降至 {revenue}，同比 {value}，同业中位数为 {median}。"
  reason_low_interim_revenue_growth_negative:
    - Revenue in {period} was {interim_revenue}, down from {year_ago_revenue} a year earlier.
    - "{period}营业收入为 {interim_revenue}，低于上年同期的 {year_ago_revenue}。"
  reason_low_asset_turnover:
    - Assets of {total_assets} brought revenue of only {revenue} in {year}, a turnover of {value} against {median} for its peers.
    - 总资产 {total_assets}，{year} 年营业收入仅 {revenue}，周转率为 {value}，同业中位数为 {median}。
  reason_low_gross_profit_to_assets:
    - Gross profit was {gross_profit} in {year}, {value} of assets against {median} for its peers.
    - "{year} 年毛利为 {gross_profit}，占总资产的 {value}，同业中位数为 {median}。"
  reason_low_interim_gross_profit:
    - Gross profit was {interim_gross_profit} in {period}, {value} of assets against {median} for its peers.
    - "{period}毛利为 {interim_gross_profit}，占总资产的 {value}，同业中位数为 {median}。"
  reason_high_cost_ratio:
    - Cost of sales took {value} of its {revenue} revenue in {year}, against {median} for its peers.
    - "{year} 年营业收入 {revenue}，营业成本率达 {value}，同业中位数为 {median}。"
  reason_low_revenue_percentile:
    - Revenue was only {revenue} in {year}, less than most of its peers'.
    - "{year} 年营业收入仅 {revenue}，低于多数同业。"

  # Equity
  reason_low_retained_share:
    - Retained earnings are only {retained_earnings}, {value} of assets against {median} for its peers.
    - 留存收益仅 {retained_earnings}，占总资产的 {value}，同业中位数为 {median}。
  reason_low_retained_share_negative:
    - Losses of {minus_retained_earnings} have piled up, beside assets of {total_assets}.
    - 累计亏损达 {minus_retained_earnings}，而总资产为 {total_assets}。
  reason_low_equity_growth_negative:
    - Total equity fell from {prior_equity} to {equity} in {year}.
    - "{year} 年净资产由 {prior_equity}降至 {equity}。"
  reason_low_book_per_share:
    - Total equity is {equity}, or {value} a share against {median} for its peers.
    - 净资产为 {equity}，每股 {value}，同业中位数为 {median}。

  # Debt
  reason_high_debt_ratio:
    - Liabilities of {total_liabilities} are {value} of assets, against {median} for its peers.
    - 负债 {total_liabilities}，资产负债率为 {value}，同业中位数为 {median}。
  reason_high_interim_debt_ratio:
    - After {period}, liabilities of {interim_total_liabilities} are {value} of assets, against {median} for its peers.
    - "{period}末负债 {interim_total_liabilities}，资产负债率为 {value}，同业中位数为 {median}。"
  reason_high_current_liabilities_share:
    - Liabilities of {current_liabilities} fall due within a year, {value} of assets against {median} for its peers.
    - 流动负债 {current_liabilities}，占总资产的 {value}，同业中位数为 {median}。
  reason_high_short_loans_share:
    - Short-term debt of {short_debt} is {value} of assets, against {median} for its peers.
    - 短期有息负债 {short_debt}，占总资产的 {value}，同业中位数为 {median}。
  reason_high_long_loans_share:
    - Long-term debt of {long_loans} is {value} of assets, against {median} for its peers.
    - 长期借款 {long_loans}，占总资产的 {value}，同业中位数为 {median}。
  reason_high_finance_burden:
    - Finance expense of {finance_expense} took {value} of revenue in {year}, against {median} for its peers.
    - "{year} 年财务费用 {finance_expense}，占营业收入的 {value}，同业中位数为 {median}。"
  reason_high_other_payables_share:
    - Other payables of {other_payables} are {value} of assets, against {median} for its peers.
    - 其他应付款 {other_payables}，占总资产的 {value}，同业中位数为 {median}。

  # Liquidity
  reason_low_cash_share:
    - Cash of {cash} is only {value} of assets, against {median} for its peers.
    - 货币资金 {cash}，仅占总资产的 {value}，同业中位数为 {median}。
  reason_low_current_ratio:
    - Current assets of {current_assets} meet current liabilities of {current_liabilities}, a ratio of {value} against {median} for its peers.
    - 流动资产 {current_assets}，流动负债 {current_liabilities}，流动比率为 {value}，同业中位数为 {median}。
  reason_low_interim_cash_ratio:
    - After {period} it had cash of {interim_cash} against current liabilities of {interim_current_liabilities}.
    - "{period}末货币资金为 {interim_cash}，而流动负债为 {interim_current_liabilities}。"
  reason_low_operating_cash_to_assets_negative:
    - Operations used {minus_operating_cash_flow} of cash in {year}.
    - "{year} 年经营活动现金净流出 {minus_operating_cash_flow}。"

  # Assets
  reason_high_other_receivables_share:
    - Other receivables of {other_receivables} are {value} of assets, against {median} for its peers.
    - 其他应收款 {other_receivables}，占总资产的 {value}，同业中位数为 {median}。
  reason_high_receivables_share:
    - Receivables of {receivables} are {value} of assets, against {median} for its peers.
    - 应收账款 {receivables}，占总资产的 {value}，同业中位数为 {median}。
  reason_high_goodwill_share:
    - Goodwill of {goodwill} is {value} of assets, against {median} for its peers.
    - 商誉 {goodwill}，占总资产的 {value}，同业中位数为 {median}。
  reason_high_prepayments_share:
    - Prepayments of {prepayments} are {value} of assets, against {median} for its peers.
    - 预付款项 {prepayments}，占总资产的 {value}，同业中位数为 {median}。
  reason_high_inventory_share:
    - Inventory of {inventory} is {value} of assets, against {median} for its peers.
    - 存货 {inventory}，占总资产的 {value}，同业中位数为 {median}。
  reason_high_impairment_to_assets:
    - It wrote off {impairment} in {year}, {value} of assets against {median} for its peers.
    - "{year} 年计提减值 {impairment}，占总资产的 {value}，同业中位数为 {median}。"

  # The rest
  reason_high_audit_grade:
    - The auditor's opinion on {year} was {value}.
    - "{year} 年审计意见为{value}。"
  reason_low_market_value_growth_negative:
    - Its market value changed by {value} in a year, against {median} for its peers.
    - 市值一年内变动 {value}，同业中位数为 {median}。
  reason_low_market_to_liabilities:
    - Its market value is {value} times its liabilities of {total_liabilities}, against {median} for its peers.
    - 市值是负债 {total_liabilities}的 {value} 倍，同业中位数为 {median}。
  reason_low_market_cover_percentile:
    - Its market value of {market_value} gives less cover for liabilities of {total_liabilities} than most of its peers have.
    - 市值 {market_value}，对 {total_liabilities}负债的覆盖低于多数同业。
  reason_low_market_to_current_liabilities_percentile:
    - Its market value of {market_value} gives less cover for current liabilities of {current_liabilities} than most of its peers have.
    - 市值 {market_value}，对 {current_liabilities}流动负债的覆盖低于多数同业。
  reason_low_market_growth_percentile:
    - Its market value went from {prior_market_value} to {market_value} in {year}, worse than most of its peers'.
    - "{year} 年市值由 {prior_market_value}变为 {market_value}，表现差于多数同业。"
  reason_low_market_drawdown:
    - Its market value of {market_value} at the end of {year} was {value} of its three-year high.
    - "{year} 年末市值 {market_value}，为三年最高值的 {value}。"
  reason_low_market_value_percentile:
    - Its market value was only {market_value} at the end of {year}, less than most of its peers'.
    - "{year} 年末市值仅 {market_value}，低于多数同业。"
  reason_low_size:
    - It is small beside its peers, with assets of {total_assets}.
    - 规模小于多数同业，总资产为 {total_assets}。
  reason_high_earlier_spells:
    - "It has been in distress before (spells: {value})."
    - 此前曾 {value} 次陷入困境。
  reason_high_one_loss_from_trigger:
    - A loss this year would fail an exchange test. In {year} profit was {parent_profit} on revenue of {revenue}.
    - 本年若亏损即触及风险警示。{year} 年归母净利润为 {parent_profit}，营业收入为 {revenue}。
  reason_low_revenue_headroom:
    - Revenue of {trailing_revenue} over the last twelve months is {value} times the exchange's limit.
    - 最近十二个月营业收入 {trailing_revenue}，是交易所标准的 {value} 倍。
