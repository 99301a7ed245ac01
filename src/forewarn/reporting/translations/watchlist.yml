# The list's day, each firm's standing, and what changed.
words:
  risk_until:
    - Risk is the chance of {event} between {start} and {end}.
    - 风险指自 {start} 至 {end} {event}的概率。
  risk_during:
    - Risk is the chance of {event} between {start} and {end}, if none comes earlier.
    - 风险指此前未发生的前提下，自 {start} 至 {end} {event}的概率。
  note_within_years:
    - The chances by year run from {date} to the end of {year}, and of each of the four years after it.
    - 各年概率自 {date} 起算，至 {year} 年末及其后四年的各年年末。
  caution_on_last_report:
    - "{behind} firms have no annual report for {due} in the folder, so the download is early or incomplete. They are ranked on their earlier reports; download again when the rest are out."
    - 文件夹中有 {behind} 家公司缺少 {due} 年年报，应是下载过早或不完整。这些公司按其此前的报告排名，请在其余报告披露后重新下载。
  caution_interim_lacking:
    - Many firms lack the interim report that is due by {date}, so the download is early or incomplete. They are ranked on their earlier reports.
    - 许多公司缺少应于 {date} 前披露的中期报告，应是下载过早或不完整。这些公司按其此前的报告排名。
  caution_borrowed_horizon:
    - For some firms the list reaches a horizon that was not fitted, so the nearest one stands in and their risk is approximate. Train with all five horizons.
    - 对部分公司而言，名单所需的预测期未经拟合，已用最接近的预测期代替，其风险只是近似值。请用全部五个预测期训练。
  column_warning: [Warning, 警示事项]
  column_latest_report: [Latest report, 最新报告期]
  column_as_of: [As of, 名单日期]
  column_covers_until: [Risk covers until, 风险覆盖至]
  warning_interim_negative_equity: [negative equity in the latest interim report, 最新中期报告净资产为负]
  period_3: ["first-quarter report of {year}", "{year} 年一季报"]
  period_6: ["half-year report of {year}", "{year} 年半年报"]
  period_9: ["third-quarter report of {year}", "{year} 年三季报"]
  period_12: ["annual report of {year}", "{year} 年年报"]
  changed_designated: [newly designated, 新被认定]
  changed_overdue: [report newly overdue, 报告新近逾期]
  changed_test_failed: [test newly failed, 新触及风险警示标准]
  changed_new_alert: [new alert, 新增预警]
  changed_left: [left the market, 已退出市场]
  changed_set_apart: [no longer ranked, 不再参与排名]
  changed_grade_worse: [grade worse, 等级下调]
  changed_alert_cleared: [alert cleared, 预警解除]
  changed_grade_better: [grade better, 等级上调]
  behind_report: ["New {report}", "新披露 {report}"]
  behind_day: ["Since {day}", "自 {day} 起"]
  behind_status: ["{status}, since {day}", "{status}，自 {day} 起"]
  behind_overdue: ["Nothing published since the {report}", "自 {report}之后未再披露"]
  behind_nothing:
    - No new report. The period covered, the model or other firms' standing changed
    - 没有新报告，变动来自覆盖期间、模型或其他公司的排名
phrases:
  distress lifted since the fiscal year ended: 会计年度结束后已撤销警示
  listed after the fiscal year ended: 会计年度结束后上市
  no annual report in the folder: 文件夹中没有年报
  annual report not public in the folder, as for many firms: 与许多公司一样，文件夹中没有已披露的年报
  ^no code$: 没有代码
