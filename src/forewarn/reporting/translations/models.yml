# The models' exhibits.
phrases:
  ^What the score learned from$: 评分的学习来源
  ^Target$: 学习目标
  ^Examples$: 正例数
  ^Real events$: 实际事件
  ^Reports that would fail the coming tests$: 按即将适用的标准会触及风险警示的年报
  ^Real events that no test explains$: 财务标准无法解释的实际事件
  ^Commoner trouble$: 更常见的财务困难
  ^The model of real events gives (\d+%) of the log-odds\.$: 实际事件模型占对数几率的 \1。
