# Signals, announced results, gaps in the labels, and the way from the files to the sample.
words:
  signal_latest: ["{signal}: latest value", "{signal}：最新值"]
  signal_count: ["{signal}: records in the past year", "{signal}：近一年次数"]
  signal_recency: ["{signal}: how recent", "{signal}：新近程度"]
  announced_early:
    - "On {day} it pre-announced, for {year}, {figures}. That would fail an exchange test: {tests}."
    - "{day} 发布 {year} 年度业绩预告：{figures}。据此将触发：{tests}。"
  announced_flash:
    - "Its flash report of {day} gives, for {year}, {figures}. That would fail an exchange test: {tests}."
    - "{day} 发布 {year} 年度业绩快报：{figures}。据此将触发：{tests}。"
  announced_revenue: ["revenue of {amount}", "营业收入 {amount}"]
  announced_pretax_profit: ["pre-tax profit of {amount}", "利润总额 {amount}"]
  announced_parent_profit: ["net profit of {amount}", "归母净利润 {amount}"]
  announced_recurring_profit: ["profit after non-recurring items of {amount}", "扣非净利润 {amount}"]
  announced_parent_equity: ["equity of {amount}", "归母净资产 {amount}"]
  announced_deducted_revenue: ["revenue after deductions of {amount}", "扣除后营业收入 {amount}"]
  announced_per_share: ["net assets per share of {amount}", "每股净资产 {amount}"]
  announced_implied_equity:
    - "{figures}, which leaves equity of {amount} at best"
    - "{figures}，据此推算归母净资产至多为 {amount}"
  announced_loss: [a loss, 亏损]
  check_label_gaps: [Years that the label source misses, 标签来源缺失的年份]
  check_label_gaps_note:
    - Firm-years followed by a year in which an event could have gone unrecorded. No label is given across that year.
    - 其后某一年的事件可能未被记录的公司年度。跨越该年份的样本没有标签。
  check_knows_the_end: [Columns that know how a firm ends, 预知公司结局的列]
  check_knows_the_end_note:
    - A column never changes within a firm, yet tells which firms ever have an event, with an AUC above 0.95.
    - 某列在同一公司内从不变化，却能以 0.95 以上的 AUC 区分公司最终是否发生事件。
phrases:
  ^kept$: 保留
  ^Reports$: 报告
  ^rows kept in the tables of figures$: 各数据表保留的行
  ^joined to another table's row for the same period$: 与其他表同一期的行合并
  ^interim report$: 中期报告
  ^Reports due$: 应披露的年报
  ^annual reports$: 年报
  ^not public by its scoring date, or of a year that few firms have reported$: 评分日尚未公布，或该年度只有少数公司披露
  ^owed by a firm that had not published it by the scoring date$: 评分日应披露而未披露
  ^a gap in the label source$: 标签来源有缺口
  ^firm with a missing record, left unlabelled$: 记录不连续的公司，不给标签
  ^name as of the download day$: 下载当日的简称
  ^not the month's last price$: 非月末价格
  ^no figure that a test uses$: 没有可用于检验的数字
  ^no day of publication$: 没有公告日期
  ^firm without statements$: 没有报表的公司
  ^no text$: 没有文本
  ^repeated document$: 重复的文本
  ^not the consolidated report of a period$: 不是某一期的合并报表
  ^other version or format of the report$: 同一报告的其他版本或格式
  ^publication date before the period's end$: 公布日早于报告期末
  ^single quarter without the earlier ones$: 缺少此前各季的单季度数据
  ^year end before a change of fiscal year$: 会计年度变更前的年末
  ^unknown firm$: 未知公司
  ^left out by where$: 不符合 where 条件
  "^Signal ": "信号 "
  valuations: 估值数据
  pre-announcements: 业绩预告
  flash reports: 业绩快报
