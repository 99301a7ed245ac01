"""The columns of a table of texts that say when each became public."""

import re

import pandas as pd

from forewarn.sources.formats import cells
from forewarn.sources.layouts.layout import normalise

PUBLISHED = (
    *("available_on", "published_on", "publish_date", "publication_date", "filing_date"),
    *("Annodt", "DeclareDate", "公告日期", "发布日期", "披露日期"),
    *("f_ann_date", "ann_date", "NOTICE_DATE", "announcement_date", "disclosure_date"),
    *("release_date", "pub_date", "publish_time", "date_filed", "公告时间", "发布时间", "披露时间"),
)
# Starts the field of a column that is known to hold dates only by its cells.
OTHER_DATE = "date:"
OF_PUBLICATION = r"(?i)publi|announce|disclos|release|post|fil(?:ed|ing)|公[告布开]|披露|发[布表]"
# Holding a text back until its firm is delisted would give the outcome away.
_OF_SOMETHING_ELSE = (
    r"download|crawl|scrape|下载|[抓爬]取|采集|delist|退市|摘牌|上市|戴帽|^st(?:date|日期|时间)"
)
MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sept?(?:ember)?|oct(?:ober)?|(?:nov|dec)(?:ember)?)"
)
# Narrower than what ``cells.dates`` reads, which would take a count of words for a year or a day.
_DAY = (
    r"(?:(?:19|20)\d\d\D ?\d\d?\D ?\d\d?|\d\d?[-/.]\d\d?[-/.]\d{4})(?:\D.{0,25})?"
    r"|(?:19|20)\d\d[01]\d[0-3]\d"
    rf"|(?i:(?:\d\d?\W*{MONTH}\W*|{MONTH}\W*\d\d?\W+)\d{{4}})"
)
SAMPLE = 100


def may_date_texts(title: str) -> bool:
    return not re.search(_OF_SOMETHING_ELSE, normalise(title))


def written_days(column: pd.Series) -> pd.Series | None:
    """The cells that are written as days, if most of the column's are."""
    sample = cells.texts(column.dropna().head(SAMPLE)).dropna()
    if 2 * sample.str.fullmatch(_DAY).sum() <= len(sample):
        return None
    text = cells.texts(column)
    return text.where(text.str.fullmatch(_DAY))
