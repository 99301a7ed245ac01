# The English and the Chinese of the papers' experiments. research.yml has the tables' headings.
words:
  replicate_page: [The papers' experiments, 论文实验复现]
  replicate_booklet: [Tables for a thesis, 论文用表]
  replicate_sources:
    - "Preset: {preset}. Printed: the paper's figure, measured on its own data. Paper's protocol: random splits of this data, which let a model learn from later years and from the tested firms."
    - 预设：{preset}。原文：论文在其自身数据上报告的数值。原文方案：对本数据随机划分，模型因此能从较晚年度和被检验的公司中学习。
  replicate_walk:
    - "Walk-forward: each year is scored by a model that knew only earlier outcomes. This is what to expect in use. Its 95% intervals resample whole firms, and differences are paired. Some years are harder than others, so set it against 'AUC, same years': the random splits' AUC on just the years that the walk scores. The events beside it are those in one split's test rows, on average."
    - 滚动回测：每一年度由只知道此前结果的模型评分，反映实际使用时的表现。95% 区间按公司整体重抽样，差值为配对差值。各年度难易不同，应与“同期 AUC”比较，即随机划分在滚动回测所评年度上的 AUC；其旁的事件数为每次划分测试集中的平均数。
  replicate_no_years: ["The data has no years, so nothing is tested out of time.", 数据没有年度，因此未作时间外检验。]

  # Titles
  replicate_table4: ["Cascade, Table 4", 级联：表 4]
  replicate_roc: ["Cascade, Figure 1, ROC at {panel}: {protocol}", "级联：图 1，ROC 曲线（{panel}，{protocol}）"]
  replicate_table5: ["Cascade, Table 5, base learners at {panel}", "级联：表 5，基学习器（{panel}）"]
  replicate_table6: ["Cascade, Table 6, training share at {panel}", "级联：表 6，训练集比例（{panel}）"]
  replicate_trees: ["Cascade, Figure 2 at {panel}: trees", "级联：图 2，树的棵数（{panel}）"]
  replicate_leaves: ["Cascade, Figure 2 at {panel}: leaves", "级联：图 2，叶子数（{panel}）"]
  replicate_grid: ["Cascade, Table 2, grid search at {panel}", "级联：表 2，网格搜索（{panel}）"]
  replicate_methods: ["Subspace methods by feature set at {panel}", "随机子空间：各特征集上的方法比较（{panel}）"]
  replicate_ratio: ["Subspace ratio at {panel}", "随机子空间：子空间比例（{panel}）"]
  replicate_factor_bp: ["Factor BP, K-means labels", 因子 BP 网络：K 均值标签]
  replicate_comparison: ["Hybrid, comparison at {panel}", "混合模型：模型比较（{panel}）"]
  replicate_ablations: ["Hybrid, ablations at {panel}", "混合模型：消融实验（{panel}）"]
  replicate_chart: ["{title}, chart", "{title}，图"]

  # Notes
  replicate_flagged: [A firm is flagged from a probability of 0.5., 概率不低于 0.5 即判为困境。]
  replicate_also:
    - † Not one of the paper's models. It keeps its own settings and features, which may include your variables, and here learns from the label alone.
    - † 非论文中的模型，沿用其自身的设置和特征，其中可能包括自定义变量；此处仅从标签学习。
  replicate_table6_note: ["Walking forward, 0.8 stands for all rows known by then.", 滚动回测中，0.8 对应当时已知的全部样本。]
  replicate_figure2_note: [The paper finds 50 trees of 70 leaves best., 论文认为 50 棵树、70 个叶子最优。]
  replicate_grid_note:
    - Points drawn at random from the grid. The best row was picked by its test rows and flatters. Walking forward, a last row takes each year the best AP of years before.
    - 参数点自网格中随机抽取。最优行按测试集选出，因而偏高。滚动回测的最后一行每年选用此前年度 AP 最高的参数点。
  replicate_methods_note:
    - F1 is financial, F2 sentiment and F3 text. A firm is flagged above the training rows' share of events, which is what the paper's class costs amount to. Type I is a missed event, and type II a false alarm. The subspace ratio is {ratio}.
    - F1 为财务特征，F2 为情感特征，F3 为文本特征。概率高于训练集的事件占比即判为困境，这与论文的类别代价等价。第一类错误指漏报，第二类错误指误报。子空间比例为 {ratio}。
  replicate_no_documents: ["The data has no documents, so F2 and F3 are left out.", 数据中没有文本，故略去 F2 和 F3。]
  replicate_all_three: ["With all three, the paper prints an AUC of {auc}.", "三类特征齐备时，论文报告的 AUC 为 {auc}。"]
  replicate_ratio_note: [On all the feature sets that the data has., 使用数据中已有的全部特征集。]
  replicate_factor_bp_note:
    - Rows are split 70/15/15 into training, validation and test. The paper predicts a cluster from the very ratios that defined it, which is circular in any protocol and warns of nothing. The other targets lie in the future. Recall is of the warning cluster; the paper does not say which cluster it counts as positive.
    - 样本按 70/15/15 分为训练集、验证集和测试集。论文用定义聚类的同一组比率预测聚类，在任何方案下都属循环论证，没有预警作用；其余目标均在未来。召回率针对预警类，论文未说明以哪一类为正类。
  replicate_clustered: ["Variables of your own are among those clustered: {names}.", "参与聚类的变量包括自定义变量：{names}。"]
  replicate_no_kmeans: ["The K-means targets are skipped: {why}", "已跳过 K 均值目标：{why}"]
  replicate_retracted:
    - The journal retracted this paper in February 2026, so its printed figures, which are for the S&P 500, are no target.
    - 该论文已于 2026 年 2 月被期刊撤稿，其报告的数值（基于标普 500）不应作为目标。
  replicate_splits: ["Paper's protocol: the mean over {ran} of {splits} random splits.", "原文方案：{splits} 次随机划分中 {ran} 次的均值。"]
  replicate_walked:
    - "Walk-forward at {panel}: fiscal {first} to {last}, {rows:,} rows."
    - "滚动回测（{panel}）：{first} 至 {last} 会计年度，{rows:,} 个样本。"
  replicate_added:
    - "The papers' models read variables that are not the papers': {names}."
    - 论文模型使用了论文之外的变量：{names}。
  replicate_skipped: ["Skipped, because {why}: {names}.", "已跳过（{why}）：{names}。"]
  replicate_all_skipped: ["Skipped, because {why}.", "已跳过（{why}）。"]
  replicate_light: ["Quick preset: the models are smaller than the paper's.", 快速预设：模型规模小于论文。]
  replicate_max_rows:
    - Each fit learns from at most {rows:,} rows, which can shift the Brier score and the measures at a threshold.
    - 每次拟合至多使用 {rows:,} 个样本，这可能影响 Brier 分数和依赖阈值的指标。

# Rows, columns and lines keep their English names in the saved figures, and are translated here.
phrases:
  ^Printed$: 原文
  (^|, )Paper's protocol$: \1原文方案
  (^|, )Walk-forward$: \1滚动回测
  ^Model$: 模型
  ^Method$: 方法
  ^Panel$: 面板
  ^Features$: 特征集
  ^Target$: 预测目标
  ^Training share$: 训练集比例
  ^Trees$: 树的棵数
  ^Leaves$: 叶子数
  ^Point$: 参数点
  ^Subspace ratio$: 子空间比例
  ^False alarm rate$: 误报率
  ^Recall$: 召回率
  ^Best of earlier years$: 此前年度最优
  ^Cascade (\w+)$: 级联 \1
  ^Random subspace(?=$|,): 随机子空间
  ^Factor BP$: 因子 BP 网络
  ^Same-year cluster \(circular\): 当年聚类（循环论证）
  ^Entering the cluster next year: 次年进入预警类
  ^the given label: 给定标签
  ' has fewer than (\d+) rows of one outcome$': 的某一类样本不足 \1 个
  ^XGBoost alone$: 仅 XGBoost
  ^Without (XGBoost|CNN)$: 去掉 \1
  ^With (LightGBM|LSTM|GRU)$: 改用 \1
  ^With residual CNN$: 改用残差 CNN
  ^With transformer$: 改用 Transformer
