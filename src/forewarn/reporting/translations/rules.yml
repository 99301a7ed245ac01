# The exchanges' tests, as [English, Chinese].
words:
  test_equity_below_par: [Equity below par, 每股净资产低于面值]
  test_three_losses_with_doubt: [Three years of losses and a modified audit opinion, 连续三年亏损（扣非前后孰低）且审计意见非标]
