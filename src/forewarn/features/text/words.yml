# forewarn's default word lists. They are model-labelled: a language model wrote them for this
# project, and nobody has checked them against labelled text. docs/text.md shows how to use others.
#
# The words stand under the text version that added them. A saved model is scored with the words of
# its own version, so never change a released one: add the next, and raise LATEST_VERSION.
1:
  positive: >-
    增长 增强 增收 增效 增盈 提升 提高 改善 好转 向好 回升 回暖 复苏 扭亏 扭亏为盈 减亏 盈利 获利
    丰厚 良好 优良 优秀 优异 优质 优势 优化 卓越 出色 突出 显著 领先 龙头 一流 先进 稳健 稳定 稳步
    平稳 稳固 巩固 夯实 坚实 扎实 充足 充裕 充沛 旺盛 强劲 畅销 供不应求 饱满 繁荣 景气 蓬勃 健康
    良性 高效 有效 顺利 成功 圆满 超额 突破 新高 佳绩 成效 成果 成就 进步 进展 壮大 扩大 拓展 开拓
    升级 创新 完善 有利 利好 受益 机遇 信心 乐观 看好 满意 认可 好评 信赖 赞誉 荣获 获奖 中标 赢得
    共赢 双赢 活力 竞争力 节约 可观 攀升 翻番 跨越 提振 缓解 化解 企稳 喜人
    accomplished achieve achieved achievement achievements advance advanced advantage advantages
    attractive beneficial benefit benefited best better boost boosted breakthrough confident
    efficiency efficient enhance enhanced exceed exceeded excellent exceptional expand expanded
    favorable favorably favourable gain gained gains good grew grow growing growth healthy improve
    improved improvement improvements improves improving innovative leading momentum opportunities
    opportunity optimistic outperformed pleased positive profitability profitable progress rebound
    rebounded recovered resilient robust solid stable steady strength strengthen strengthened strong
    stronger succeed succeeded success successful successfully superior surpassed thriving upturn
    won
  negative: >-
    亏损 巨亏 损失 下降 下滑 下跌 下行 回落 萎缩 锐减 骤降 暴跌 衰退 恶化 低迷 疲软 疲弱 萧条
    不景气 放缓 停滞 滞销 积压 过剩 闲置 停产 停工 停业 减产 关停 倒闭 裁员 流失 困难 困境 困扰
    艰难 严峻 严重 危机 压力 冲击 拖累 挤压 不利 不良 不佳 不足 不力 不善 不畅 不振 薄弱 落后 劣势
    缺陷 缺乏 短缺 紧张 紧缺 枯竭 断裂 失败 失误 失控 失信 受阻 受挫 受损 损害 事故 灾害 隐患 减值
    跌价 坏账 呆账 逾期 拖欠 欠款 欠薪 违约 资不抵债 入不敷出 沉重 负担 负面 负增长 倒挂 延误 延期
    推迟 中断 中止 取消 丧失 退货 召回 投诉 违规 虚假 舞弊 挪用 占用 差错 低下 微利 乏力 遗憾 歉意
    致歉 举步维艰
    adverse adversely arrears breach breached burden closure closures concern concerns crisis damage
    damaged decline declined declines declining default defaulted defaults deficiency deficit delay
    delayed delays delinquent depressed deteriorate deteriorated deteriorating deterioration
    difficult difficulties difficulty disappointing disruption disruptions distress downgrade
    downgraded downturn erosion failure failures fell fraud harm harmed hurt impaired impairment
    impairments inadequate insolvent insufficient layoffs lose losing loss losses lost negative
    negatively overdue poor recall recession restated restatement setback severe shortage shortfall
    shrank shutdown slowdown sluggish slump suffered unfavorable unfavourable unprofitable
    unsuccessful weak weakened weaker weakness weaknesses worse worsened worsening writedown
  uncertain: >-
    不确定 不确定性 不明朗 不稳定 不可预见 不可控 难以预测 难以预料 未知 未定 待定 变数 变动 波动 震荡
    动荡 多变 复杂 风险 潜在 或有 疑虑 疑问 存疑 悬而未决 观望 取决于 视情况 尚待 有待 估计 假设
    大约 大概 大致 是否 能否 难料 意外 突发
    ambiguous approximately assume assumed assumption assumptions contingencies contingency
    contingent depend dependent depending depends doubt doubtful estimate estimated estimates
    exposure fluctuate fluctuation fluctuations indefinite instability pending preliminary risk
    risks risky speculative sudden tentative uncertain uncertainties uncertainty unclear unexpected
    unforeseen unknown unpredictable unproven unsettled variable vary volatile volatility
  litigious: >-
    诉讼 起诉 上诉 应诉 涉诉 败诉 胜诉 反诉 申诉 仲裁 原告 被告 法院 法庭 律师 判决 裁定 裁决 审理
    一审 二审 终审 再审 开庭 立案 案件 纠纷 争议 索赔 赔偿 侵权 违法 涉嫌 处罚 罚款 谴责 稽查 查封
    扣押 司法 强制执行 被执行人 保全 和解 调解 刑事 犯罪 指控
    allegation allegations alleged alleges alleging appeal appealed arbitration attorney attorneys
    claimant complaint convicted counsel counterclaim court courts criminal damages defendant
    defendants dispute disputes fined indictment infringement injunction judge jury lawsuit lawsuits
    legal litigation penalties penalty plaintiff plaintiffs proceedings prosecution settlement
    subpoena sue sued tribunal unlawful verdict violation violations
  constraining: >-
    限制 受限 制约 约束 限于 受制于 禁止 不得 必须 被迫 迫使 强制 义务 抵押 质押 担保 冻结 留置
    到期 偿还 偿债 还款 还贷 催收 展期 抽贷 压贷 收紧 紧缩 融资难 资金链 缺口 瓶颈 管制 限产 限电
    collateral commitments compelled comply constrain constrained constraint constraints covenant
    covenants encumbered forbearance forced imposed indebtedness lien liens limitation limitations
    limits mandatory maturities obligated obligation obligations pledge pledged prohibit prohibited
    refinance refinancing repay repayment required restrict restricted restriction restrictions
    restrictive tightening waiver
  hedging: >-
    可能 或许 也许 或将 有望 似乎 未必 不一定 不排除 恐怕 预计 力争 争取 力求 尽量 尽力 试图 尝试
    有所 略有 一定程度 基本上 原则上 暂时 初步
    almost apparently appear appears arguably could hope hopefully likely may maybe might nearly
    perhaps possible possibly potentially probably seem seems sometimes somewhat suggest suggests
  forward: >-
    未来 将来 今后 明年 来年 下一年 下年度 下一步 下半年 将 将会 将要 即将 拟 计划 打算 规划 展望
    前景 预计 预期 预测 有望 目标 力争 后续
    aim aims anticipate anticipates expect expects forecast foresee future goal guidance intend
    intends next outlook plan plans shall target upcoming will
  # These cancel the sense of a word that follows closely.
  negation: >-
    不 未 无 没 没有 并未 并无 并非 并不 尚未 尚无 从未 未曾 不曾 不会 不再 不是 不存在 未有 毫无
    暂无
    neither never no none nor not without
  # These turn good news bad, and leave bad news as it is.
  inability: >-
    未能 不能 无法 难以 无力 没能 不够 未达
    cannot fail failed fails unable
  # Left out of the tokens that the text features see.
  function: >-
    的 地 得 了 着 过 和 与 及 或 以及 在 是 为 对 于 以 等 其 之 也 并 而 把 被 从 向 由
    这 那 该 个 年 月 日 元 万元 亿元 我们 您 您好 谢谢 公司 本 进行 通过
    a an and are as at be been by for from has have in is it its of on or our s that the their these
    this to was we were which with
2:
  # These are bad news after a word of inability, as in 无法偿还.
  duty: >-
    偿还 清偿 偿付 归还 还清 还本 付息 偿债 支付 兑付 缴纳 履行 履约 收回 回收 续贷 融资 维持 持续
    继续 正常 交付
    collect comply continue cure finance meet pay refinance repay satisfy service sustain
  # These are bad news after a negation too, as in 未按期.
  punctual: >-
    按期 如期 按时 及时 足额
    timely
