"""What a fitted subspace model shows in the report."""

import numpy as np
import pandas as pd

from forewarn.columns import FINANCIAL, SENTIMENT, TEXT, Column
from forewarn.exhibits import Exhibit
from forewarn.features.text.measures import NAMES
from forewarn.indicators import INDICATORS

FEATURES_SHOWN = 10

_TITLES = {
    "sets": ("Feature weights by set", "各特征集的权重"),
    "features": ("The heaviest features of each set", "各特征集中权重最大的特征"),
    "members": ("Members of the subspace ensemble", "随机子空间的基分类器"),
}
_NOTES = {
    "sets": (
        "Shares of the fusion lasso's absolute coefficients.",
        "占融合 Lasso 系数绝对值之和的比例。",
    ),
    "features": ("Members draw their features by these weights.", "基分类器按这些权重抽取特征。"),
    "members": (
        "Reliability and weight are learned out of fold.",
        "可靠度与权重均由折外预测得出。",
    ),
}
_CHINESE = {
    "Feature set": "特征集",
    "Features": "特征数",
    "Selected": "入选数",
    "Feature": "特征",
    "Weight": "权重",
    "Direction": "方向",
    "raises risk": "推高风险",
    "lowers risk": "降低风险",
    "Member": "基分类器",
    "Reliability": "可靠度",
    FINANCIAL: "财务",
    SENTIMENT: "情感",
    TEXT: "文本",
}


def _names(column: Column) -> tuple[str, str]:
    """A column's name in English and in Chinese."""
    english, chinese = column.name, column.name
    if column.feature_set == SENTIMENT:
        english, chinese = NAMES.get(column.name, (english, chinese))
    elif column.feature_set == FINANCIAL and column.name in INDICATORS:
        english, chinese = INDICATORS[column.name].english, INDICATORS[column.name].chinese
    if column.lag:
        english, chinese = f"{english}, t-{column.lag}", f"{chinese}，t-{column.lag}"
    if column.suffix == "missing":
        return f"{english} (missing)", f"{chinese}（缺失）"
    return (f"{english} ({column.suffix})",) * 2 if column.suffix else (english, chinese)


def subspace_exhibits(features: pd.DataFrame, members: pd.DataFrame) -> list[Exhibit]:
    """``features`` is the model's ``weight_table``; ``members`` has a row for each SVM."""
    by_set = features.groupby(features["feature_set"].rename("Feature set"))["weight"]
    sets = by_set.agg(Features="size", Selected=np.count_nonzero, Weight="sum").reset_index()
    heaviest = features[features["weight"] > 0].groupby("feature_set").head(FEATURES_SHOWN)
    heaviest = heaviest.sort_values("feature_set", kind="stable")
    names = [_names(Column.parse(column)) for column in heaviest.index]
    shown = {
        "Feature set": heaviest["feature_set"],
        "Feature": [english for english, _ in names],
        "Weight": heaviest["weight"],
        "Direction": np.where(heaviest["coefficient"] > 0, "raises risk", "lowers risk"),
    }
    tables = {"sets": sets, "features": pd.DataFrame(shown), "members": members}
    chinese = _CHINESE | dict([*names, *_TITLES.values(), *_NOTES.values()])
    return [
        Exhibit(_TITLES[key][0], table, _NOTES[key][0], chinese=chinese)
        for key, table in tables.items()
    ]
