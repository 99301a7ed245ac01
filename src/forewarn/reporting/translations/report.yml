# The English and the Chinese of everything in the report. {event} is known everywhere.
words:
  html_language: [en, zh-CN]
  separator: ["; ", "；"]
  event_st: [ST designation, 被实施风险警示（ST）]
  event_other: [distress, 陷入困境]
  simulated: [simulated, 模拟数据 simulated]
  simulated_prefix: ["[simulated] ", "【模拟数据 simulated】"]
  "yes": ["yes", 是]
  "no": ["no", 否]
  close: [Close, 关闭]

  # Where the event is not ST, these replace the keys that follow "elsewhere_".
  elsewhere_phrase_designated_earlier: [had its event earlier, 事件发生在更早年份]
  elsewhere_phrase_designated_by_the_scoring_date: [had its event by the scoring date, 评分日前已发生事件]
  elsewhere_changed_designated: [newly in distress, 新陷入困境]
  elsewhere_tile_facts: [Report overdue, 报告逾期]
  elsewhere_coverage: [Coverage by fiscal year, 各会计年度的覆盖情况]
  elsewhere_moved_fact: [Overdue, 报告逾期]
  elsewhere_record_forecasts_only:
    - The record counts forecasts only, and no firm whose report was overdue.
    - 历史表现只统计预测，不含当时报告逾期的公司。

  # The watchlist's sentences
  list_title:
    - Distress watchlist as of {date} (fiscal {year})
    - 财务困境预警名单：截至 {date}（{year} 会计年度）
  flat_title: [Distress model on random folds (not out of time), 财务困境模型：随机分折验证（非时间外）]
  documents: [Wording of the firm's documents, 公司文本的措辞]
  term: ["The term “{term}”", "词语“{term}”"]
  in_year: ["{name} in {year}", "{year} 年{name}"]
  and_more: ["{named} and {count} more", "{named}及另外 {count} 项"]
  test_two_losses: [Two losses in a row, 连续两年亏损]
  test_revenue_under: [Revenue under the limit, 营业收入低于标准]
  test_loss_with_revenue_under: [Loss with low revenue, 亏损且营业收入低于标准]
  test_negative_equity: [Negative equity, 净资产为负]
  test_audit_opinion: [Adverse or disclaimed audit, 否定或无法表示意见]
  risk_held_out:
    - Each row's risk comes from models that were not trained on it.
    - 每行的风险均由未用该行训练的模型给出。
  note_grades: ["Grades are fixed bands of risk: {bands}.", "等级是固定的风险区间：{bands}。"]
  note_hazards:
    - Not all five horizons were fitted, so each year's chance is given alone, supposing no earlier event. These are not cumulative.
    - 未拟合全部五个预测期，因此只给出各年单独的概率（以此前未发生为前提），不是累计概率。
  note_peers:
    - Peers are the ranked firms of the same industry, or of the whole market if it has fewer than {least}. A peer percentile of 100 is the riskiest.
    - 同业指同一行业的已排名公司；不足 {least} 家时取全市场。同业分位 100 表示风险最高。
  note_change:
    - The change in a year is against the model's scoring date a year earlier. Changes are in percentage points.
    - 较一年前变动以一年前的模型评分日为基准。变动的单位均为百分点。
  note_reasons:
    - Reasons are the topics that raise the model's score most, each told by a figure that stands out. They explain the model, and are not proof of cause.
    - 原因是最能推高模型评分的几类因素，每类以一项突出的指标说明。它们解释的是模型，并不证明因果关系。
  caution_simulated:
    - These firms, or the model's training data, are simulated. Nothing here says how the model does on a real market.
    - 这些公司或模型的训练数据是模拟的，不能说明模型在真实市场上的表现。
  caution_flat:
    - The table has no firms or years, so it was tested on repeated random folds. That is not out of time, and it flatters a model.
    - 该表没有公司和年份，只能用重复随机分折检验。这不是时间外检验，结果偏乐观。
  caution_rule_labels:
    - The labels are the exchanges' financial rules applied to the statements, not actual designations. They follow from the inputs, which flatters every figure.
    - 标签是将交易所财务规则套用于报表所得，并非实际的 ST 记录。标签由输入推出，各项指标因此偏乐观。
  caution_circular:
    - The labels are clusters of the firms' own ratios, not real events. Labels and inputs come from the same ratios, which is partly circular, so these figures say nothing about real distress.
    - 标签是对公司自身财务比率聚类所得，并非真实事件。标签与输入出自同一组比率，带有循环性，这些数字不能说明真实的困境风险。
  caution_no_forecast:
    - "Only horizon 1 was fitted, which for ST is not a forecast: the designation is announced with the very report that is scored. Add horizon 2."
    - 只拟合了预测期 1，而对 ST 而言它不是预测：ST 随被评分的那份年报一同公布。请加入预测期 2。
  caution_missing_inputs:
    - "No firm has these inputs, which the model learned from ({count}): {names}. Expect less accuracy than in its backtest."
    - 所有公司都缺少模型训练时用到的 {count} 项输入：{names}。准确性可能低于回测。
  caution_thin:
    - The folder has {firms} firms to rank, where training had {then}. Percentile inputs, peers and alerts are relative to the folder, so bring the whole market and use score.portfolio.
    - 文件夹中可排名的公司只有 {firms} 家，训练时有 {then} 家。分位类输入、同业和预警都相对于文件夹计算，请提供全市场数据并使用 score.portfolio。
  caution_status_behind:
    - The folder's record of events stops well before {date}, so firms already in distress may be ranked as if they were not. Add the later events.
    - 输入文件夹中的事件记录远未覆盖到 {date}，已陷入困境的公司可能仍被列入排名。请补充之后的事件。
  caution_uncovered:
    - The folder's record of events does not cover {uncovered} of the ranked firms, so any of them may be in distress already. Add the events of every exchange and board.
    - 输入文件夹中的事件记录未覆盖名单中的 {uncovered} 家公司，其中可能有公司已陷入困境。请补充各交易所和各板块的事件。
  caution_new_rules:
    - The exchanges' rules have changed since those that the model learned, and its risks show little of the change. Train it again.
    - 交易所规则在模型训练之后有了变化，风险值基本未反映这一变化，请重新训练。
  caution_old_model:
    - The model was fitted for a fiscal year {years} years earlier. Train it again.
    - 模型是针对 {years} 年前的会计年度拟合的，请重新训练。
  sheet_watchlist: [Watchlist, 预警名单]
  sheet_apart: [Listed apart, 单列公司]
  sheet_notes: [Notes, 说明]

  # Headings of columns
  column_rank: [Rank, 排名]
  column_firm_id: [Code, 代码]
  column_ticker: [Ticker, 证券代码]
  column_name: [Name, 名称]
  column_industry: [Industry, 行业]
  column_fiscal_year: [Fiscal year, 会计年度]
  column_risk: [Risk, 风险]
  column_within: ["By the end of {year}", "至 {year} 年末"]
  column_hazard: ["In {year} alone", "{year} 年当年"]
  column_grade: [Grade, 等级]
  column_alert: [Alert, 预警]
  column_peer_percentile: [Peer percentile, 同业分位]
  column_previous_risk: [Risk a year ago, 一年前风险]
  column_change: [Change in a year, 较一年前变动]
  column_previous_grade: [Grade a year ago, 一年前等级]
  column_triggers: [Tests failed, 已触及的风险警示情形]
  column_reason_1: [First reason, 原因一]
  column_reason_2: [Second reason, 原因二]
  column_reason_3: [Third reason, 原因三]
  column_data_gaps: [Data gaps, 数据缺失]
  column_status: [Status, 状态]
  column_since: [Since, 起始日]
  column_last_risk: [Risk on the last list, 上期名单风险]
  column_change_since_last: [Change since the last list, 较上期名单变动]
  column_position: [Position, 持仓]
  column_inputs: [Inputs, 输入数]
  column_scoring_date: [Scoring date, 评分日]
  column_model: [Model, 模型]
  column_horizon: [Horizon, 预测期]
  column_rows: [Firm-years, 样本数]
  column_events: [Events, 事件数]
  column_auc: [AUC, AUC]
  column_average_precision: [Average precision, 平均精确率]
  column_lead_auc: [Lead in AUC, AUC 领先]
  column_lead_average_precision: [Lead in average precision, 平均精确率领先]
  column_ks: [KS, KS]
  column_precision: [Precision, 精确率]
  column_recall: [Recall, 召回率]
  column_top_tenth: [Caught in top 10%, 前 10% 捕获率]
  column_f1: [F1, F1]
  column_brier: [Brier score, Brier 分数]
  column_predicted_over_observed: [Predicted / observed, 预测／实际]
  column_type_i_error: [Type I error, 第一类错误率]
  column_type_ii_error: [Type II error, 第二类错误率]
  column_accuracy: [Accuracy, 准确率]
  column_specificity: [Specificity, 特异度]
  column_predicted: [Predicted, 预测概率]
  column_observed: [Observed, 实际发生率]
  column_p_value: [Jeffreys p, Jeffreys p 值]
  column_verdict: [Reading, 结论]
  column_lead: [First alert, 首次预警]
  column_share: [Share, 占比]
  column_months: [Median months, 月数中位数]
  column_probability: [Risk shown, 当时的风险]
  column_percentile: [Percentile of risk, 风险分位]
  column_designated_on: [Event date, 事件日期]
  column_indicator: [Indicator, 指标]
  column_group: [Group, 类别]
  column_psi: [PSI, PSI]
  column_missing_then: [Missing in training, 训练时缺失]
  column_missing_now: [Missing now, 当前缺失]
  column_missing: [Missing, 缺失率]
  column_missing_events: [Missing before an event, 事件样本缺失率]
  column_missing_healthy: [Missing otherwise, 其他样本缺失率]
  column_file: [File, 文件]
  column_layout: [Read as, 识别为]
  column_note: [Note, 备注]
  column_check: [Check, 检查项]
  column_found: [Found, 发现]
  column_checked: [Of, 总数]
  column_examples: [Examples, 示例]
  column_at_risk: [Firms at risk, 样本公司]
  column_covered: [With statements, 其中有报表]

  model_as_shown: [Watchlist as shown, 当年实际名单]
  model_blend: [Blend, 模型融合]
  model_cascade: [Bagging cascade, Bagging 级联]
  model_subspace: [Fusion subspace, 融合随机子空间]
  model_hybrid: [XGBoost-CNN-BiLSTM, XGBoost-CNN-BiLSTM]
  model_factor_bp: [Factor BP network, 因子 BP 网络]
  model_altman_z2: [Altman Z'', Altman Z'']
  model_made_a_loss: [Made a loss, 当年亏损]
  model_altman_z: [Altman Z, Altman Z]
  model_ohlson_o: [Ohlson O, Ohlson O]
  model_xgboost: [XGBoost, XGBoost]
  model_logit: [Logit, Logit]
  model_random_forest: [Random forest, 随机森林]
  model_lightgbm_regularised: [Regularised LightGBM, 正则化 LightGBM]
  model_lda: [Discriminant analysis, 判别分析]
  model_decision_tree: [Decision tree, 决策树]
  model_svm: [SVM, 支持向量机]
  model_knn: [Nearest neighbours, K 近邻]
  model_neural_network: [Neural network, 神经网络]
  model_adaboost: [AdaBoost, AdaBoost]
  model_bagged_svm: [Bagged SVM, Bagging 支持向量机]
  model_subspace_svm: [Subspace SVM, 随机子空间支持向量机]
  model_lightgbm: [Plain LightGBM, 默认 LightGBM]

  # The first screen
  section_watchlist: [Watchlist, 预警名单]
  section_what_if: [What if, 情景测算]
  section_validation: [Track record, 历史表现]
  section_models: [Models by horizon, 分期模型比较]
  section_drivers: [What drives the risk, 风险驱动因素]
  section_data: [Data, 数据]
  section_card: [Model card, 模型卡]
  section_appendix: [Appendix, 附录]
  rule_capacity: ["the riskiest {share}", "风险最高的 {share} 公司"]
  rule_cost: ["firms with a risk above {limit}", "风险高于 {limit} 的公司"]
  record:
    - In the backtest of fiscal {years}, alerts on {rule} caught {recall} of {events} cases of {event}, and {precision} of the alerts came true, against {base} of all firms.
    - 在 {years} 会计年度的回测中，对{rule}发出预警，随后{event}的 {events} 例中有 {recall} 事先得到预警；预警命中率为 {precision}，而全体公司的发生率为 {base}。
  record_flat:
    - On held-out rows, alerts on {rule} caught {recall} of {events} cases of {event}, and {precision} of the alerts came true, against {base} of all rows.
    - 在留出样本上，对{rule}发出预警，{event}的 {events} 例中有 {recall} 得到预警；预警命中率为 {precision}，而全体样本的发生率为 {base}。
  record_elsewhere:
    - Scored by a saved model ({model}), fitted for fiscal {year}. The report of run {run} has its whole validation.
    - 由已保存的模型（{model}）评分，该模型针对 {year} 会计年度拟合。完整的验证结果见运行 {run} 的报告。
  record_forecasts_only:
    - The record counts forecasts only, and no firm that had already failed a test or was overdue.
    - 历史表现只统计预测，不含当时已触及风险警示情形或报告逾期的公司。
  record_other_day: ["Its lists were made on {day} of each year.", "历年名单的评分日为 {day}。"]
  record_of_market:
    - The record below is that of the whole market in the model's backtest, under this run's alert rule.
    - 下列历史表现来自该模型回测时的全市场，并按本次运行的预警规则计算。
  tile_auc: [AUC of past lists, 历年名单的 AUC]
  tile_average_precision: [Average precision of past lists, 历年名单的平均精确率]
  understated: ["Grades that understated the risk: {grades}.", "曾低估风险的等级：{grades}。"]
  flagged_checks: ["Data warnings: ", 数据警示：]
  tile_drift: [Inputs changed since training, 分布已明显变化的输入]

  # The track record
  validation_note:
    - The watchlist of each fiscal year {years}, ranked as it would have been shown, by a model that knew no later outcome. Alerts are {rule}. A case is a firm on one list, so an event that falls in the period of two lists counts on both. Brackets are 95% intervals from resampling whole firms.
    - "{years} 各会计年度的名单，均按当时会呈现的方式排名，模型不知道此后的任何结果。预警对象为{rule}。一例指某份名单上的一家公司，同时落在两份名单覆盖期内的事件会各计一次。方括号内是按公司重抽样得到的 95% 区间。"
  validation_note_flat:
    - Every row was scored by models that had not seen it, and counts are per repeat of the folds. Alerts are {rule}. Brackets are 95% intervals from resampling rows.
    - 每行均由未见过它的模型评分，计数按每轮分折平均。预警对象为{rule}。方括号内是按行重抽样得到的 95% 区间。
  record_facts:
    - "Left out as “{status}”: {rows} entries, {share} of which went on to {event}."
    - "因“{status}”未计入的有 {rows} 条，其中 {share} 随后{event}。"
  record_notice:
    - "{count} of the cases came within a week of their list. Without them, average precision is {figure} in place of {headline}."
    - 有 {count} 例发生在名单日后一周内。不计这些，平均精确率为 {figure}，而不是 {headline}。
  with_inputs: ["{model} ({count})", "{model}（{count} 项）"]
  fewer_inputs:
    - "The watchlist's model has {count} inputs. These rivals have fewer, so a lead over them comes of the features and the model together: {names}."
    - 名单所用模型有 {count} 项输入。下列基准模型的输入较少，因此对它们的领先来自特征与模型的共同作用：{names}。
  as_many_inputs:
    - "These have at least as many, so a lead over them is the model's own: {names}."
    - 下列模型的输入不少于它，对它们的领先来自模型本身：{names}。
  no_equal_rival:
    - No rival in this run has as many, so it does not show how much is the model's own. The default pipeline adds such rivals.
    - 本次运行没有输入同样多的基准模型，因此无法说明其中有多少来自模型本身。默认流程包含这样的基准模型。
  by_date: [Accuracy through the year, 一年之中准确性的变化]
  by_date_note:
    - One model scores the same firms of fiscal {first}–{last} on each date, when more interim reports are known. It is one horizon on fewer years, so compare these figures only with each other.
    - 同一模型在各评分日对 {first}–{last} 会计年度的同一批公司评分，日期越晚，已知的中期报告越多。这里只含一个预测期且年份较少，各数字只宜相互比较。
  by_date_title: [Average precision by scoring date, 各评分日的平均精确率]
  by_date_x: [Scoring date, 评分日]
  by_date_y: ["", ""]
  rivals: [Against the rivals, 与基准模型比较]
  rivals_note:
    - A lead is the highlighted row less the rival, on the same resamples. It is bold where its interval excludes zero.
    - 领先值是高亮行减去该模型，使用同一组重抽样（配对比较）。区间不含零时以粗体显示。
  standing_better: ["The watchlist's average precision is clearly above: {names}.", "名单的平均精确率显著高于：{names}。"]
  standing_level: ["The watchlist's average precision cannot be told apart from: {names}.", "与名单的平均精确率无显著差异：{names}。"]
  standing_worse: ["The watchlist's average precision is clearly below: {names}.", "名单的平均精确率显著低于：{names}。"]
  slices: [Where it works, 分组表现]
  slices_note:
    - Alerts are set over the whole market, not within each group. Industries with few events are pooled.
    - 预警在全市场范围内确定，而非在各组内部。事件较少的行业合并列示。
  slice_year: [Fiscal year, 会计年度]
  slice_size: [Size, 规模]
  slice_industry: [Industry, 行业]
  slice_board: [Board, 板块]
  slice_history: [Earlier distress, 既往困境]
  group_smallest: [Smallest quarter by assets, 总资产最小的四分之一]
  group_small: [Second quarter, 较小的四分之一]
  group_large: [Third quarter, 较大的四分之一]
  group_largest: [Largest quarter, 最大的四分之一]
  group_others: [Other industries, 其他行业]
  group_main: [Main board, 主板]
  group_chinext: [ChiNext, 创业板]
  group_star: [STAR, 科创板]
  group_beijing: [Beijing, 北交所]
  group_first_time: [Never before, 此前从未]
  group_relapse: [In distress before, 曾处于困境]
  calibration: [Calibration by grade, 各等级的概率是否可信]
  calibration_note:
    - A Jeffreys p-value under 0.05 says that the grade's risk was understated, and one over 0.95 that it was overstated. The test takes events as independent, so it rejects too often.
    - Jeffreys p 值低于 0.05 表示该等级的风险被低估，高于 0.95 表示被高估。该检验假定事件相互独立，因此拒绝得偏多。
  verdict_held: [consistent, 相符]
  verdict_understated: [understated, 低估]
  verdict_overstated: [overstated, 高估]
  verdict_stable: [stable, 稳定]
  verdict_shifted: [shifted, 有所偏移]
  verdict_changed: [changed, 明显变化]
  verdict_flagged: [look into it, 需要核查]
  verdict_passed: [within the limit, 未超限]
  migration: [Grade migration, 等级迁徙]
  migration_note:
    - Where the firms of each grade stood on the next year's list.
    - 各等级的公司在下一年名单上的去向。
  moved_fact: [Failed or overdue, 已触及或逾期]
  moved_distressed: [Event, 发生事件]
  moved_gone: [Left, 退出]
  lead_time: [How early the first warning came, 首次预警提前多久]
  lead_time_note:
    - The earliest alert on the {lists} yearly lists before each event. Only events with all of those lists in the backtest count.
    - 每个事件之前 {lists} 份年度名单上最早的一次预警。仅统计这些名单都在回测期内的事件。
  lead_over_30: [Over 30 months before, 提前 30 个月以上]
  lead_under_30: [18 to 30 months before, 提前 18–30 个月]
  lead_under_18: [6 to 18 months before, 提前 6–18 个月]
  lead_under_6: [Under 6 months before, 提前不足 6 个月]
  lead_list_1: [On the last list before it, 事件前最后一份名单]
  lead_list_2: [A year before that, 再早一年]
  lead_list_3: [Two years before that, 再早两年]
  lead_never: [No alert, 从未预警]
  misses: [The worst misses, 最严重的漏报]
  misses_note:
    - The firms that looked safest on a list whose period held their event.
    - 在名单覆盖期内发生了事件、而当时看起来最安全的公司。

  # Models by horizon
  models_note:
    - "Horizon h asks whether the event falls in the h-th year after the fiscal year, and no earlier. All models are scored on the same rows. A lead is {model} less the rival, paired, and bold where its interval excludes zero."
    - 预测期 h 指事件恰好发生在会计年度之后的第 h 年。所有模型在相同样本上评分。领先值是“{model}”减去该模型的配对差，区间不含零时以粗体显示。
  models_note_flat:
    - All models are scored on the same random folds. A lead is {model} less the rival, paired, and bold where its interval excludes zero.
    - 所有模型在相同的随机分折上评分。领先值是“{model}”减去该模型的配对差，区间不含零时以粗体显示。
  second_figure:
    - "Average precision is {figure} here and {headline} on the first screen, as the two ask different questions. This one is for horizon {horizon} alone, on every firm at risk, as papers measure it. That one is for the whole period of the list's risk, on its forecasts only."
    - 此处的平均精确率为 {figure}，首屏为 {headline}，因为两者回答的问题不同。此处只针对预测期 {horizon}，包含全部在险公司，与论文的口径一致；首屏针对名单风险所覆盖的整个期间，且只统计预测。
  models_chosen:
    - "{model} was chosen for its record in these years, which flatters its row. The track record above is free of that."
    - "“{model}”是依据这些年份的表现选出的，因此其数字偏乐观；上文的历史表现没有这一偏差。"
  first_horizon:
    - "For ST, horizon 1 is not a forecast: the designation is announced with the very report that is scored. Judge by horizon 2."
    - 对 ST 而言，预测期 1 不是预测：ST 随被评分的那份年报一同公布。请以预测期 2 为准。
  skipped: ["{model} was skipped: {why}.", "已跳过“{model}”：{why}。"]
  by_horizon: ["{model} by horizon", "{model}：各预测期"]
  horizon: ["Horizon {horizon}", "预测期 {horizon}"]
  horizon_no_forecast: [Horizon 1 (not a forecast), 预测期 1（不是预测）]
  leaderboard: ["All firms: {rows} firm-years, {events} events", "全部公司：{rows} 个样本，{events} 个事件"]
  main_board: ["Main board alone: {rows} firm-years, {events} events", "仅主板：{rows} 个样本，{events} 个事件"]
  confusion: ["Confusion matrix: {model}", "混淆矩阵：{model}"]
  confusion_note:
    - Alerts are {rule} among this table's rows of each year. A type I error is a missed event, and a type II error a false alarm. With rare events, accuracy is high even for a model that never warns.
    - 预警对象为本表各年样本中{rule}。第一类错误是漏报，第二类错误是误报。事件稀少时，从不预警的模型准确率也很高。
  no_alert: [No alert, 未预警]
  had_event: [Event, 发生事件]
  had_none: [No event, 未发生]

  # Figures
  roc_title: ["{horizon}: ROC curve", "{horizon}：ROC 曲线"]
  roc_x: [Healthy firms flagged, 误报率]
  roc_y: [Events caught, 召回率]
  precision_recall_title: ["{horizon}: precision-recall", "{horizon}：精确率与召回率"]
  precision_recall_x: [Events caught, 召回率]
  precision_recall_y: [Alerts that came true, 精确率]
  capture_title: [Capture curve, 捕获曲线]
  capture_x: ["Share of each list reviewed, from the top", 自名单顶部起复核的比例]
  capture_y: [Events caught, 捕获的事件]
  calibration_title: [Predicted against observed, 各等级校准图]
  calibration_x: [Predicted risk, 预测概率]
  calibration_y: [Observed rate, 实际发生率]
  by_year_title: ["Ranking by year, with 95% intervals", 各年排序能力及 95% 区间]
  by_year_x: [Fiscal year, 会计年度]
  by_year_y: ["", ""]
  importance_title: [Importance by group, 各类别的重要性]
  importance_x: [Share of the differences between firms, 对公司间风险差异的贡献占比]
  importance_y: ["", ""]

  # Drivers and data
  drivers_note:
    - How much each input sets the ranked firms' risks apart, from the same contributions that give their reasons. Inputs that move together share their credit.
    - 各项输入在多大程度上造成已排名公司之间的风险差异，与各公司的原因出自同一组贡献值。相互关联的输入会分摊贡献。
  other_indicators: ["The other {count} indicators", "其余 {count} 项指标"]
  own_indicators: [Your own indicators, 自定义指标]
  label_source: ["Labels: {source}.", "标签来源：{source}。"]
  observed_through: ["Outcomes are observed through {year}.", "结果观测至 {year} 年末。"]
  covered:
    - Of the {events} events of {first}–{last}, {covered} ({share}) have statements. The backtest can see only those.
    - "{first}–{last} 年的 {events} 个事件中，{covered} 个（{share}）有报表，回测只能看到这一部分。"
  rule_agreement:
    - Applied to these statements, the exchanges' financial rules alone give {recall} of the {actual} real designations, and {precision} of the {derived} that they give are real.
    - 仅将交易所财务规则套用于这些报表，可得出 {actual} 次实际 ST 中的 {recall}；规则得出的 {derived} 次中有 {precision} 确实发生。
  checks: [Data quality, 数据质量]
  check_balance: [Balance sheets that do not balance, 资产负债表不平]
  check_balance_note:
    - Assets differ from liabilities plus equity by over 1%. Flagged above 1% of reports.
    - 资产与负债加权益相差超过 1%。超过 1% 的年报时提示。
  check_parts: [Parts larger than their total, 分项大于合计]
  check_parts_note:
    - Current assets or liabilities exceed the total. Flagged above 1% of reports.
    - 流动资产或流动负债大于合计数。超过 1% 的年报时提示。
  check_profit: [Profits that do not add up, 利润勾稽不符]
  check_profit_note:
    - Pre-tax profit less tax misses net profit by over 1% of assets. Flagged above 1% of reports.
    - 利润总额减所得税与净利润之差超过总资产的 1%。超过 1% 的年报时提示。
  check_unit_jump: [Jumps in unit, 金额单位跳变]
  check_unit_jump_note:
    - Assets change 300-fold between reports, as a reverse merger also can. Flagged above 0.1%.
    - 相邻年报的总资产相差 300 倍以上，借壳上市也可能如此。超过 0.1% 时提示。
  check_events_without_statements: [Events without statements, 有事件而无报表]
  check_events_without_statements_note:
    - Failed firms that the download left out are never tested. All years; flagged above 5%.
    - 下载时遗漏的失败公司无法进入检验。统计全部年份，超过 5% 时提示。
  check_st_years_missing: [Years under ST left out, ST 年份被剔除]
  check_st_years_missing_note:
    - No report for the year of designation, as when an export excludes ST. Flagged above half.
    - 缺少被实施 ST 当年的年报，常见于导出时剔除了 ST。超过一半时提示。
  check_only_survivors: [Only surviving firms, 只含存续公司]
  check_only_survivors_note:
    - Firms from five or more years ago that still report. Above 99.5%, delisted firms are likely absent.
    - 五年前已有报表且至今仍在披露的公司。超过 99.5% 时，很可能缺少退市公司。
  check_too_predictive: [Columns that predict too well, 预测力异常的列]
  check_too_predictive_note:
    - One column alone has an AUC above 0.95, so it may have been recorded after the event.
    - 单列的 AUC 超过 0.95，可能是事后记录的。
  check_telling_gaps: [Gaps that betray the label, 泄露标签的缺失值]
  check_telling_gaps_note:
    - A column is missing for a fifth of one outcome, and five times as often as for the other.
    - 某列在一类样本中缺失达五分之一，且是另一类的五倍以上。
  selection: [Sample selection, 样本筛选]
  selection_note:
    - Each table starts with the rows that came in, then counts those dropped by reason.
    - 每张表先列出输入的行数，再按原因列出剔除的行数。
  rows_read: [Rows, 行数]
  coverage: [Coverage by fiscal year and exchange, 各会计年度、各交易所的覆盖情况]
  coverage_total: ["In all, {events} events, of which {covered} have statements.", "合计 {events} 个事件，其中 {covered} 个有报表。"]
  missingness_note:
    - AUC alone is measured on the backtest's rows at the leading horizon, so it can be set beside the models'.
    - 单项 AUC 在主要预测期的回测样本上计算，可与各模型的 AUC 比较。
  next_events: [Events next year, 次年事件]
  missingness: ["Missing values, and each indicator's power alone", 缺失情况与单项指标的预测力]
  auc_alone: [AUC alone, 单项 AUC]
  unavailable: ["Indicators that this data cannot give ({count})", "本数据无法提供的指标（{count} 项）"]
  drift: [Drift from the training data, 相对训练数据的漂移]
  drift_note:
    - The population stability index of each input, for the ranked firms against all training years. By convention, 0.10 is a shift and 0.25 a change. Amounts drift as a market grows. More gaps count as drift, and fewer do not.
    - 各项输入的群体稳定性指数（PSI），比较已排名公司与全部训练年份。按惯例，0.10 为有所偏移，0.25 为明显变化。金额会随市场增长而漂移。缺失增多计入漂移，缺失减少不计。
  files: [Files, 文件]
  unused_files: [Files that were not used, 未使用的文件]
  no_unused_files: [Every file in the folder was used., 文件夹中的文件均已使用。]

  # The model card
  card_model: [Model, 模型]
  card_event: [Event, 事件]
  card_event_st:
    - A firm's next ST, *ST, PT or delisting designation by its exchange.
    - 公司下一次被交易所实施 ST、*ST、PT 或退市整理。
  card_event_other: [Distress as the labels define it., 标签所定义的财务困境。]
  card_population: [Population, 适用范围]
  card_population_st:
    - Non-financial A-shares that were listed, and not under ST, at the end of the fiscal year. Firms designated by the scoring date are listed apart.
    - 会计年度末已上市且未被实施 ST 的非金融 A 股公司。评分日前已被实施的公司单列。
  card_population_other:
    - Firms that had reported for the fiscal year and were not in distress at its end.
    - 已披露该会计年度报表、且年末未处于困境的公司。
  card_horizons: ["Horizons fitted: {horizons}.", "已拟合的预测期：{horizons}。"]
  card_timing: [Timing, 时点]
  card_timing_text:
    - No input is dated after {date}, and a report with no reliable date counts from its statutory deadline. The model learned from outcomes up to the end of {year}.
    - 所有输入均不晚于 {date}；没有可靠日期的报告按法定披露截止日计。模型只学习了截至 {year} 年末的结果。
  card_limits: [Limits, 局限]
  limit_st:
    - ST is an exchange rule, not a default. The rules change, as in 2020 and 2024, and a model that learned under old ones can misjudge the level of risk.
    - ST 是交易所规则，不等于违约。规则会调整（如 2020 年和 2024 年），在旧规则下训练的模型可能误判风险水平。
  limit_survivors:
    - "{absent} of the backtest years' {events} events have no statements. If those were the worst failures, the figures describe survivors."
    - 回测年份的 {events} 个事件中有 {absent} 个没有报表。若它们正是最严重的失败案例，各项数字只代表存续公司。
  limit_restated:
    - Industries are as of the download, and no model sees them. Figures that the source has restated are taken as they stand.
    - 行业取自下载时点，不进入任何模型。数据源已追溯调整的数字按原样使用。
  limit_retracted:
    - The paper behind XGBoost-CNN-BiLSTM was retracted on 23 February 2026. Judge that model by this backtest alone.
    - XGBoost-CNN-BiLSTM 所依据的论文已于 2026 年 2 月 23 日撤稿，请只依据本回测评价该模型。
  limit_use:
    - The list is for ordering reviews, and is not a credit rating. This report supports a validation, such as one under SR 26-2, and does not replace it.
    - 名单用于安排复核顺序，不是信用评级。本报告可为模型验证（如 SR 26-2）提供材料，但不能代替验证。
  card_run: [Run, 运行编号]
  card_base_run: [model from run, 模型来自运行]
  card_packages: [Software, 软件版本]
  card_hashes: [Data (SHA-256), 数据（SHA-256）]
  card_no_files: [The demo market is simulated from its seed., 演示市场由随机种子模拟生成。]
  card_settings: [Settings, 设置]
  card_show_settings: [Show the parameters, 显示参数]

# Regular expressions, applied in this order.
phrases:
  already in distress: 已处于困境
  designated by the scoring date: 评分日前已被认定
  left the market by the scoring date: 评分日前已退出市场
  no report for the year: 没有该年度的报告
  in another industry: 属于其他行业
  not in the list of firms: 不在公司名单中
  already in the warning cluster: 已处于预警类
  too few indicators for a grade: 指标太少，无法评级
  entry into the worst of (\d+) K-means clusters: 进入 \1 个 K-means 聚类中最差的一类
  unknown code: 未知代码
  financial firm: 金融类公司
  not yet listed: 尚未上市
  no longer listed: 已退市
  ^firm-years$: 公司年度
  ^at risk$: 在险样本
  ^known$: 已知
  ^labelled$: 有标签
  ^(T-\d) panel$: \1 面板
  not covered by the label source: 标签来源未覆盖
  outcome not yet observed: 结果尚未观测到
  designated earlier: 更早已被认定
  left the market earlier: 更早已退出市场
  ^read$: 读入
  B-share: B 股
  not an A-share code: 非 A 股代码
  repeated row: 重复行
  parent company only: 母公司报表
  not in yuan: 非人民币
  opening figures dated 1 January: 1 月 1 日的期初数
  not a quarter end: 非季末
  interim period: 中期报告
  no values: 无数值
  later version: 较晚的版本
  published after the statements and their deadline: 晚于报表及其法定期限公布
  year without its income statement: 当年缺少利润表
  year without its balance sheet: 当年缺少资产负债表
  Eastmoney: 东方财富
  balance sheet: 资产负债表
  income statement: 利润表
  cash flow: 现金流量表
  company details: 公司信息
  statement names: 报表中的简称
  Exchange stock list: 交易所股票列表
  US bankruptcy panel: 美国破产面板
  dated ST events: 带日期的 ST 事件
  dated short-name history: 带日期的简称历史
  year-end short names: 年末简称
  the column (.+) of (.+): \2 的 \1 列
  skipped (\d+) rows? of headings, notes or blanks: 跳过了 \1 行表头、注释或空行
  has none of the fields that forewarn reads: 不含 forewarn 可读取的字段
  firm details: 公司信息
  Short-name changes: 简称变更
  dated short-name changes: 带日期的简称变更
  the exchanges' financial rules applied to the statements, not actual designations: 将交易所财务规则套用于报表所得，并非实际的 ST 记录
  \bSSE\b: 上交所
  \bSZSE\b: 深交所
  \bBSE\b: 北交所
  is not installed: 未安装
  the data has none of its inputs: 数据中没有它的任何输入
