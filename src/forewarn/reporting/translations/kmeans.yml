# The Chinese for the report's tables on K-means grades. A key is a regular expression.
phrases:
  ^K-means silhouette$: K 均值轮廓系数
  ^K-means cluster profiles$: K 均值各类特征
  ^K-means cluster sizes$: K 均值各类规模
  ^Tests of difference between the clusters$: 各类差异检验
  ^K-means grades against ST$: K 均值等级与 ST 交叉表
  ^K-means grades against the recorded events$: K 均值等级与实际事件交叉表
  ^Grades$: 等级数
  ^Grade$: 等级
  ^Silhouette$: 轮廓系数
  ^Share in the warning cluster$: 预警类占比
  ^Outliers set aside$: 剔除的离群样本数
  ^Outcome$: 结果
  ^chosen$: 选用
  ^Indicator$: 指标
  ^Firm-years$: 公司年度数
  ^Share$: 占比
  ^ANOVA F$: 方差分析 F 值
  ^ANOVA p-value$: 方差分析 p 值
  ^Kruskal-Wallis H$: Kruskal-Wallis H 值
  ^Kruskal-Wallis p-value$: Kruskal-Wallis p 值
  ^In distress at the year end$: 年末处于困境
  ^Event in the next year$: 次年发生事件
  ^Neither$: 两者皆非
  ^healthy$: 健康
  ^ordinary$: 一般
  ^warning$: 预警
  ^no alert$: 无警
  ^light alert$: 轻警
  ^medium alert$: 中警
  ^severe alert$: 重警
  ^Below about 0\.25, the grades are slices .*: 低于约 0.25 时，各等级只是同一总体的切分，并非彼此分离的群体。
  ^Medians\. The grades are model-labelled .*: 中位数。等级由 K 均值模型标注，并非 ST 认定。
  '^Descriptive only: the clusters were made .*': 仅供描述：聚类本就使各类不同，且同一公司的各年度并不独立。
  '^Variables of your own are among those clustered: (.+)\.$': 参与聚类的变量包括自定义变量：\1。
  '^Firm-years\. The events played no part .* Their source: (.+)\.$': 公司年度数。事件未参与聚类。事件来源：\1。
