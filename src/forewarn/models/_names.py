"""How the models' exhibits name a column."""

from forewarn.columns import FINANCIAL, SENTIMENT, Column
from forewarn.features.text.measures import NAMES
from forewarn.indicators import INDICATORS


def column_label(name: str) -> tuple[str, str]:
    """A column's name in English and in Chinese.

    >>> column_label("financial__roa__t1")[0]
    'Net profit to assets, t-1'
    """
    column = Column.parse(name)
    english = chinese = column.name
    if column.feature_set == SENTIMENT:
        english, chinese = NAMES.get(column.name, (english, chinese))
    elif column.feature_set == FINANCIAL and column.name in INDICATORS:
        english, chinese = INDICATORS[column.name].english, INDICATORS[column.name].chinese
    if column.lag:
        english, chinese = f"{english}, t-{column.lag}", f"{chinese}，t-{column.lag}"
    if column.suffix == "missing":
        return f"{english} (missing)", f"{chinese}（缺失）"
    if column.suffix:
        return f"{english} ({column.suffix})", f"{chinese}（{column.suffix}）"
    return english, chinese
