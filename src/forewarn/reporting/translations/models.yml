# The models' exhibits. A title is followed by its model and horizon, in brackets.
phrases:
  ^What the score learned from(?= \(|$): 评分的学习来源
  ^Target$: 学习目标
  ^Examples$: 正例数
  ^Real events$: 实际事件
  ^Reports that would fail the coming tests$: 按即将适用的标准会触及风险警示的年报
  ^Real events that no test explains$: 财务标准无法解释的实际事件
  ^Commoner trouble$: 更常见的财务困难
  ^The model of real events gives (\d+%) of the log-odds\.$: 实际事件模型占对数几率的 \1。
  ^Training curve(?= \(|$): 训练曲线
  ^Epoch$: 轮次
  ^Training loss$: 训练损失
  ^Validation loss$: 验证损失
  ^Error histogram(?= \(|$): 误差直方图
  ^Error$: 误差
  ^Rows$: 样本数
  ^The validation rows were drawn at random, so they are not out of time\.$: 验证样本为随机抽取，并非样本外时间段。
  ^Outcome less probability, on the validation rows\.$: 验证样本上实际结果减预测概率。
  ^Level$: 层
  ^Log loss$: 对数损失
  ^Error rate$: 错误率
  ^Outcome$: 结果
  ^kept$: 保留
  ^discarded$: 舍弃
  ^Hidden layer(?= \(|$): 隐含层
  ^Hidden units$: 隐含层节点数
  ^Parameters$: 参数个数
  ^Epochs$: 训练轮次
  ^chosen$: 选用
  ^Suitability for factor analysis(?= \(|$): 因子分析适用性检验
  ^A KMO above 0\.6 and a small p-value support factor analysis\.$: KMO 大于 0.6 且 p 值较小时，适合做因子分析。
  ^Bartlett's chi-square$: Bartlett 球形检验卡方
  ^Degrees of freedom$: 自由度
  ^p-value$: p 值
  ^Indicators$: 指标数
  ^Scree plot(?= \(|$): 碎石图
  ^Component$: 成分
  ^Eigenvalue$: 特征值
  ^Variance explained(?= \(|$): 方差解释
  ^Factor$: 因子
  ^Share before rotation$: 旋转前方差贡献率
  ^Share after rotation$: 旋转后方差贡献率
  ^Cumulative share$: 累计方差贡献率
  ^Strongest indicator$: 载荷最大的指标
  ^Rotated loadings(?= \(|$): 旋转后的因子载荷
  ^Varimax, with Kaiser's normalisation\.$: 最大方差法旋转，Kaiser 正态化。
  ^Indicator$: 指标
  ^Communality$: 共同度
  ^Indicators left out of the factors(?= \(|$): 未纳入因子分析的指标
  ^Reason$: 原因
  ^mostly missing$: 大部分缺失
  ^constant$: 常数
  ^collinear$: 共线
  ^Network size(?= \(|$): 网络规模
  ^Part$: 部分
  ^Inputs$: 输入数
  ^Dense layers$: 全连接层
  ^Yearly sequence$: 年度序列
  ^Text$: 文本
  ^Whole network$: 整个网络
  ^Columns that the booster ranks highest(?= \(|$): 提升树筛选出的最重要特征
  ^Column$: 特征
  ^Share of gain$: 增益占比
  ^Feature set$: 特征集
  ^Features$: 特征数
  ^Selected$: 入选数
  ^Feature$: 特征
  ^Weight$: 权重
  ^Direction$: 方向
  ^raises risk$: 推高风险
  ^lowers risk$: 降低风险
  ^Member$: 基分类器
  ^Reliability$: 可靠度
  ^financial$: 财务
  ^sentiment$: 情感
  ^text$: 文本
  ^Feature weights by set(?= \(|$): 各特征集的权重
  ^The heaviest features of each set(?= \(|$): 各特征集中权重最大的特征
  ^Members of the subspace ensemble(?= \(|$): 随机子空间的基分类器
  ^Shares of the fusion lasso's absolute coefficients\.$: 占融合 Lasso 系数绝对值之和的比例。
  ^Members draw their features by these weights\.$: 基分类器按这些权重抽取特征。
  ^Reliability and weight are learned out of fold\.$: 可靠度与权重均由折外预测得出。
  ^Cascade levels(?= \(|$): 级联层
  ^Out of bag\. A discarded level may have fewer rounds\.$: 袋外损失。被舍弃的层可能未跑满全部轮次。
  ^Members of the cascade(?= \(|$): 级联的基学习器
  ^Kind$: 类型
  ^small trees$: 小树
  ^large trees$: 大树
  ^own learner$: 自定义学习器
  ^Members a round$: 每轮个数
  ^The validation rows are those of fiscal (\d+) and later\.$: 验证样本为 \1 年度及以后的样本。
