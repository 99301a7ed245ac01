"""Short management discussions, whose tone follows the firm's hidden quality."""

import numpy as np
import pandas as pd
from scipy.special import expit

from forewarn.sources.simulation.exchange import DELISTED, NORMAL

# For each topic, what a firm may say in a good year, and in a bad one.
TOPICS = (
    (
        ("市场需求旺盛，订单稳步增长。", "主要产品供不应求，销量再创新高。", "行业景气回升。"),
        ("市场需求低迷，订单明显下滑。", "行业产能过剩，产品出现滞销。", "销售未能实现增长。"),
    ),
    (
        ("成本控制取得成效，毛利率提高。", "生产效率持续改善。", "新产品研发进展顺利。"),
        ("原料价格波动，毛利率下降。", "部分生产线停产，设备闲置。", "新项目建设延期。"),
    ),
    (
        ("现金流充裕，财务结构稳健。", "货款回收良好。", "银行授信充足，融资渠道通畅。"),
        ("资金紧张，偿债压力较大。", "部分借款逾期，资产已被抵押。", "客户拖欠货款，坏账增加。"),
    ),
    (
        ("报告期内不存在重大诉讼。", "核心团队保持稳定。", "品牌赢得客户认可。"),
        ("公司涉及合同纠纷，法院尚在审理。", "技术人员有所流失。", "内部管理仍然薄弱。"),
    ),
    (
        ("明年将继续扩大产能。", "我们对未来发展充满信心。", "公司计划拓展海外市场。"),
        ("明年经营可能仍有不确定性。", "公司将力争处置低效资产。", "能否走出困境尚待观察。"),
    ),
)
FILLERS = ("", "董事会审议了年度预算。", "公司主营业务未发生变化。", "公司按期召开了股东大会。")
# Real reports say this too, and it is no foresight.
ANNOUNCEMENT = "公司股票将被实施退市风险警示。"
# Managers put a good face on things.
OPTIMISM = 0.8
MISSING_CHANCE = 0.03


def discussions(
    annual: pd.DataFrame, events: pd.DataFrame, rng: np.random.Generator
) -> pd.DataFrame:
    """CSMAR's MD&A table, for the annual reports (``Stkcd``, ``Accper``) of listed firms."""
    rows = annual[annual["published_on"].notna() & (rng.random(len(annual)) > MISSING_CHANCE)]
    cheerful = expit(OPTIMISM + rows["quality"].to_numpy() + rng.normal(0, 0.5, len(rows)))
    text = rng.choice(np.array(FILLERS, object), len(rows))
    for good, bad in TOPICS:
        good_news, bad_news = (rng.choice(np.array(s, object), len(rows)) for s in (good, bad))
        text += np.where(rng.random(len(rows)) < cheerful, good_news, bad_news)
    caused = events[(events["before"] == NORMAL) & (events["after"] != DELISTED)]
    caused = caused[caused["reason"] != "surprise"]
    designated = pd.MultiIndex.from_arrays([caused["firm_id"], caused["date"].dt.year])
    keys = pd.MultiIndex.from_arrays([rows["Stkcd"], rows["Accper"].dt.year + 1])
    text[keys.isin(designated)] += ANNOUNCEMENT
    return pd.DataFrame({"Symbol": rows["Stkcd"], "Enddate": rows["Accper"], "ManaDiscAnal": text})
