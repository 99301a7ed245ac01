# The English and the Chinese of the tables for a paper.
words:
  thesis_simulated: ["{title} (simulated)", "{title}（模拟数据 simulated）"]
  thesis_market_simulated: ["The market is simulated, so no figure here says anything of real firms.", 市场是模拟的，这里的数值不能说明真实公司的情况。]
  thesis_labels: ["Labels: {source}.", "标签来源：{source}。"]
  thesis_contents: [Contents, 目录]
  thesis_no_forecast:
    - "T-1 is no forecast: ST is announced with the very report that is scored."
    - T-1 不是预测：ST 与被评分的年报同时公布。
  thesis_panel_no_forecast: ["{panel} (no forecast)", "{panel}（不是预测）"]
  thesis_stars: ["*, ** and *** mark p below 0.1, 0.05 and 0.01.", "*、**、*** 分别表示在 10%、5%、1% 的水平上显著。"]
  thesis_winsorised: ["Winsorised at {percent:g}% in each tail, except flags.", "除虚拟变量外，上下各缩尾 {percent:g}%。"]
  thesis_sample: ["{rows:,} labelled firm-years of {panel}. Nothing is imputed.", "{panel} 的 {rows:,} 个有标签的公司年度样本，未作插补。"]

  # The tables that describe a sample
  thesis_selection: [Sample selection, 样本筛选]
  thesis_variables: [Variables, 变量定义]
  thesis_variables_note: ["Where the data has a vendor's figure, it takes the place of the formula.", 数据中已有数据商的数值时，以其代替公式。]
  thesis_by_year: ["Events by year, {panel}", "各年度事件数（{panel}）"]
  thesis_by_year_note: [By the fiscal year of the accounts., 按报表所属的会计年度统计。]
  thesis_statistics: ["Descriptive statistics, {panel}", "描述性统计（{panel}）"]
  thesis_correlations: ["Correlations, {panel}", "相关系数（{panel}）"]
  thesis_correlations_note:
    - Pearson below the diagonal and Spearman above, on the rows that have both variables. The tests take rows as independent.
    - 下三角为 Pearson 相关系数，上三角为 Spearman 相关系数，均基于两个变量都不缺失的样本。检验假定各样本相互独立。
  thesis_correlations_cut:
    - "{shown} of the {count} variables are shown: your own, then the first of each group. Name fewer to choose them."
    - "列示 {count} 个变量中的 {shown} 个：先列自定义变量，再列各类的前几个。减少所选变量即可自行指定。"
  thesis_differences: ["{group} against healthy, {panel}", "{group}与健康公司的差异检验（{panel}）"]
  thesis_differences_note:
    - The t-test clusters by firm. The Mann-Whitney rank-sum test takes rows as independent.
    - t 检验按公司聚类；Mann-Whitney 秩和检验假定各样本相互独立。
  thesis_stata_label: ["1 if the event falls {horizon} year(s) on", "事件发生于 {horizon} 年后则为 1"]
  thesis_stata_industry: ["Industry, as of the download", 行业（下载时）]
  thesis_stata_board: [Board, 板块]

  # Headings
  thesis_table: [Table, 数据表]
  thesis_reason: [Step, 步骤]
  thesis_rows: [Rows, 样本数]
  thesis_variable: [Variable, 变量]
  thesis_id: [Id, 符号]
  thesis_english: [English, 英文名称]
  thesis_chinese: [Chinese, 中文名称]
  thesis_formula: [Formula, 计算公式]
  thesis_csmar_code: [CSMAR code, CSMAR 字段]
  thesis_year: [Fiscal year, 会计年度]
  thesis_years: [Fiscal years, 会计年度]
  thesis_firms: [Firms, 公司数]
  thesis_events: [Events, 事件数]
  thesis_share: [Share, 占比]
  thesis_n: [N, 样本数]
  thesis_mean: [Mean, 均值]
  thesis_sd: [SD, 标准差]
  thesis_min: [Min, 最小值]
  thesis_p25: [P25, 下四分位数]
  thesis_median: [Median, 中位数]
  thesis_p75: [P75, 上四分位数]
  thesis_max: [Max, 最大值]
  thesis_st: [ST, ST 公司]
  thesis_distressed: [Distressed, 困境公司]
  thesis_healthy: [Healthy, 健康公司]
  thesis_difference: [Difference, 差异]
  thesis_means: [Means, 均值差]
  thesis_t: [t, t 值]
  thesis_z: [z, z 值]
  thesis_p: [p, p 值]
  thesis_rank_sum: [Rank-sum p, 秩和检验 p 值]
  thesis_clustered_p: ["p, clustered by firm", p 值（按公司聚类）]
  thesis_model: [Model, 模型]
  thesis_panel: [Panel, 面板]
  thesis_horizon: [Horizon, 预测期]
  thesis_feature_sets: [Feature sets, 特征集]
  thesis_measure: [Measure, 评价指标]
  thesis_with: [With, 加入]
  thesis_without: [Without, 不加入]
  thesis_interval: [95% interval, 95% 区间]
  thesis_seed_range: [Range over the seeds, 各随机种子下的范围]
  thesis_auc: [AUC, AUC]
  thesis_auc_gain: [AUC difference, AUC 差异]
  thesis_auc_interval: [AUC interval, AUC 区间]
  thesis_auc_gap: [AUC less the paper's method, 与论文方法的 AUC 之差]
  thesis_auc_same_years: ["AUC, same years", 同期 AUC]
  thesis_events_same_years: ["Events, same years", 同期事件数]
  thesis_gain: [AUC gain over F1 (95% interval), 相对 F1 的 AUC 增益（95% 区间）]
  thesis_average_precision: [Average precision, 平均精确率]
  thesis_ap: [AP, 平均精确率]
  thesis_accuracy: [Accuracy, 准确率]
  thesis_precision: [Precision, 精确率]
  thesis_recall: [Recall, 召回率]
  thesis_specificity: [Specificity, 特异度]
  thesis_f1: [F1, F1]
  thesis_brier: [Brier, Brier 分数]
  thesis_type_i_error: [Type I error, 第一类错误率]
  thesis_type_ii_error: [Type II error, 第二类错误率]
  thesis_parameters: [Parameters, 参数量]
  thesis_fit_seconds: [Fit (s), 拟合用时（秒）]
  thesis_score_seconds: ["Score 1,000 (s)", 千样本评分用时（秒）]

  # A matched sample
  matching_title: ["{title}, matched 1:{k}", "{title}，1:{k} 配对样本"]
  matching_note:
    - "Matched sample: each event stands beside up to {k} healthy firm(s) of its industry and year, nearest in {size}, without replacement. Its share of events is set by design, so probabilities, precision and the Brier score do not carry over to the market."
    - 配对样本：每个事件按同行业、同年度、{size}最接近的原则，不放回地配对至多 {k} 家健康公司。事件占比由抽样决定，因此概率、精确率和 Brier 分数不能推及整个市场。
  matching_note_without_industry:
    - "Matched sample: each event stands beside up to {k} healthy firm(s) of its year, nearest in {size}, without replacement. The data gives no industry to match on. The share of events is set by design, so probabilities, precision and the Brier score do not carry over to the market."
    - 配对样本：每个事件按同年度、{size}最接近的原则，不放回地配对至多 {k} 家健康公司；数据中没有可供配对的行业。事件占比由抽样决定，因此概率、精确率和 Brier 分数不能推及整个市场。
  matching_balance: ["Balance at {panel}", "平衡性检验（{panel}）"]
  matching_before: [Before matching, 配对前]
  matching_after: [After matching, 配对后]
  matching_events: ["Mean, events", 事件组均值]
  matching_healthy: ["Mean, healthy", 健康组均值]
  matching_gap: [Standardised difference, 标准化差异]
  matching_balance_note:
    - "{matched:,} of {events:,} events found a match, among {healthy:,} healthy rows in all. Differences are in pooled standard deviations of the sample before matching; under 0.1 is usually read as balanced. Only the first variable was matched on."
    - "{events:,} 个事件中有 {matched:,} 个配对成功，共配得 {healthy:,} 个健康样本。差异以配对前的合并标准差为单位，绝对值低于 0.1 通常视为平衡。仅第一个变量参与了配对。"

  # Ablation
  ablation_booklet: [What the variables add, 变量的增量预测作用]
  ablation_several: ["{names} ({count} variables)", "{names}（{count} 个变量）"]
  ablation_helps: ["Adding {variables} improves {model} at {panel}", "在 {panel} 上，加入“{variables}”改善了“{model}”的预测"]
  ablation_harms: ["Adding {variables} worsens {model} at {panel}", "在 {panel} 上，加入“{variables}”使“{model}”的预测变差"]
  ablation_mixed:
    - Adding {variables} improves one measure of {model} at {panel} and worsens another
    - 在 {panel} 上，加入“{variables}”使“{model}”的一项指标改善、另一项变差
  ablation_weak:
    - There is only weak evidence that adding {variables} improves {model} at {panel}
    - 在 {panel} 上，仅有较弱的证据表明加入“{variables}”能改善“{model}”的预测
  ablation_unproven:
    - There is no evidence that adding {variables} improves {model} at {panel}
    - 在 {panel} 上，没有证据表明加入“{variables}”能改善“{model}”的预测
  ablation_verdict:
    - "{claim}: AUC changes by {auc} and average precision by {average_precision}, with 95% intervals over {events:,} events (seeds: {seeds})."
    - "{claim}：AUC 变化 {auc}，平均精确率变化 {average_precision}（方括号内为 95% 区间，{events:,} 个事件，{seeds} 个随机种子）。"
  ablation_reading:
    - Variables are said to improve a model if AUC or average precision rises under every seed and with its whole 97.5% interval, while neither clearly falls. That is stricter than the 95% intervals shown, because two measures are two chances. No evidence is not proof of no effect, and the interval's upper end is the largest gain that the data allows.
    - 若 AUC 或平均精确率在各随机种子下均有提高、其 97.5% 区间整体高于 0，且两者均无明显下降，则称变量改善了模型。因同时考察两项指标，该标准严于表中的 95% 区间。没有证据不等于没有作用，区间上限即数据所容许的最大增益。
  ablation_differences: ["With and without {variables}", "加入“{variables}”前后的预测表现"]
  ablation_delong: [DeLong's test, DeLong 检验]
  ablation_by_year: [Differences by year, 分年度差异]
  ablation_walk:
    - Fiscal {first} to {last}, each scored by a model that knew only earlier outcomes.
    - "{first} 至 {last} 会计年度，每一年度均由只知道此前结果的模型评分。"
  ablation_random: ["Random folds, which are not out of time.", 采用随机分折，并非时间外检验。]
  ablation_method:
    - Both sides share the folds and the seeds ({seeds}), over which each figure is the mean. The intervals resample whole firms and seeds. A lower Brier score is better.
    - 两侧使用相同的分折和 {seeds} 个随机种子，各数值为各种子下的均值。区间按公司整体和随机种子重抽样。Brier 分数越低越好。
  ablation_capacity: ["Recall is among the riskiest {share} of each year's firms.", "召回率按每年风险最高的 {share} 公司计算。"]
  ablation_above: ["Recall is among the firms with a risk above {risk}.", "召回率按风险高于 {risk} 的公司计算。"]
  ablation_known_only: [Only firm-years that have one of the variables are used., 仅使用所测变量不全缺失的样本。]
  ablation_telling_gaps:
    - "Only firm-years that have {names} are used, because having a value foretells the event by itself."
    - "仅使用具备{names}的样本，因为是否缺失本身即可预示事件。"
  ablation_partly_known:
    - "{share} of the scored rows have one of the variables. Having a value can itself predict the event; ablation.rows=known tests the values alone."
    - "被评分的样本中有 {share} 具备所测变量。是否缺失本身也可能预测事件；ablation.rows=known 只检验变量的取值。"
  ablation_names: ["The variables: {names}.", "所测变量：{names}。"]
  ablation_delong_note:
    - The two-sided test of equal AUCs, on each row's mean probability over the seeds. As published, it takes rows as independent, and the last column clusters them by firm. Neither allows for the luck of training, so the verdict rests on the intervals.
    - 对 AUC 是否相等的双侧检验，基于各样本在各随机种子下的平均概率。原始检验假定样本相互独立，最后一列按公司聚类。两者均未计入训练的随机性，因此结论以区间为准。
  ablation_by_year_note:
    - With less without, and the 95% interval. One year holds few events, so look at the pattern and not at single years.
    - 加入减不加入，方括号内为 95% 区间。单个年度的事件很少，应看整体规律而非个别年度。
  ablation_sets: [What sentiment and text add, 情感与文本特征的增量作用]
  ablation_sets_walk:
    - F1 is financial, F2 sentiment and F3 text. Only firm-years with text are used, and each is scored out of time. A gain whose interval includes 0 may be chance. A type I error is a missed event.
    - F1 为财务特征，F2 为情感特征，F3 为文本特征。仅使用有文本的样本，且均为样本外时间检验。区间包含 0 的增益可能出于偶然。第一类错误指漏报。
  ablation_sets_random:
    - F1 is financial, F2 sentiment and F3 text. Only firm-years with text are used, in random folds, which are not out of time. A gain whose interval includes 0 may be chance. A type I error is a missed event.
    - F1 为财务特征，F2 为情感特征，F3 为文本特征。仅使用有文本的样本，采用随机折，并非时间外检验。区间包含 0 的增益可能出于偶然。第一类错误指漏报。
  ablation_sets_too_few:
    - "The feature sets were not compared: too few firms with text had an event before the years of the backtest, or in them. Add documents for earlier years."
    - 未比较各特征集：回测年度之前或之内，有文本且发生事件的公司太少。请补充更早年度的文本。

  # Regression
  regression_booklet: [Regression tables, 回归结果]
  regression_reading:
    - A regression is fitted and judged on the same rows. It shows an association, and proves neither a cause nor a better forecast.
    - 回归在同一批样本上拟合和评价，反映的是相关关系，既不证明因果，也不证明预测有所改善。
  regression_logit: ["Logit of the event at {panel}", "Logit 回归（{panel}）"]
  regression_hazard: ["Discrete-time hazard at {panel}", "离散时间风险模型（{panel}）"]
  regression_logit_note: [A logit on the firm-years at risk., 对在险的公司年度样本作 Logit 回归。]
  regression_hazard_note:
    - Shumway's discrete-time hazard, a logit on the firm-years at risk whose baseline moves with the firm's age.
    - Shumway 离散时间风险模型：对在险的公司年度样本作 Logit 回归，基准风险随公司存续年数变化。
  regression_std_error: ["Standard errors, clustered by firm, are in parentheses.", 括号内为按公司聚类的稳健标准误。]
  regression_z: ["z statistics, clustered by firm, are in parentheses.", 括号内为按公司聚类调整的 z 值。]
  regression_measures:
    - Marginal effects are mean changes in the probability, from 0 to 1 for a flag. The pseudo R² is McFadden's.
    - 边际效应为概率的平均变化，虚拟变量取自 0 变为 1。伪 R² 为 McFadden 伪 R²。
  regression_incomplete: ["{rows:,} rows lack a value, most often of {name}, and are left out.", "剔除了 {rows:,} 个有缺失值的样本，缺失最多的是{name}。"]
  regression_one_outcome:
    - "{rows:,} rows are left out because all that share their value have one outcome: {names}."
    - "剔除了 {rows:,} 个样本，因为与其取值相同的样本结果完全一致：{names}。"
  regression_omitted: ["Omitted as constant or collinear: {names}.", "因取值不变或共线而略去：{names}。"]
  regression_matched: ["The same holds for the constant and the marginal effects.", 常数项和边际效应亦然。]
  regression_marginal: ["Marginal effect in ({column})", "边际效应（{column}）"]
  regression_constant: [Constant, 常数项]
  regression_duration: [Log of 1 + age, 存续年数的对数]
  regression_year: [Year, 年度]
  regression_industry: [Industry, 行业]
  regression_year_effects: [Year effects, 年度固定效应]
  regression_industry_effects: [Industry effects, 行业固定效应]
  regression_yes: ["Yes", 控制]
  regression_no: ["No", 未控制]
  regression_rows: [Observations, 观测值]
  regression_events: [Events, 事件数]
  regression_firms: [Firms, 公司数]
  regression_log_likelihood: [Log likelihood, 对数似然值]
  regression_pseudo_r2: [Pseudo R², 伪 R²]
  regression_joint_p: ["Joint test of the variables, p", 所测变量联合检验 p 值]
