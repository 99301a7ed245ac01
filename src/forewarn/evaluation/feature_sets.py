"""What the sentiment (F2) and text (F3) features add to the financial ones (F1)."""

from itertools import combinations

import pandas as pd
from sklearn.pipeline import Pipeline

from forewarn.columns import FINANCIAL, SENTIMENT, TEXT, Column
from forewarn.evaluation.backtest import run_folds
from forewarn.evaluation.folds import REST_OF_YEAR
from forewarn.evaluation.metrics import AlertConfig, FirmBootstrap, compare_models
from forewarn.evaluation.validation import backtest_rows
from forewarn.exhibits import Exhibit
from forewarn.features.text.config import TextConfig
from forewarn.tables import KEY

SYMBOLS = {FINANCIAL: "F1", SENTIMENT: "F2", TEXT: "F3"}
PAPER_HORIZONS = {3, 4, 5}
MIN_EVENTS = 10

TITLE = ("What sentiment and text add", "情感与文本特征的增量作用")
TOO_LITTLE_TEXT = (
    "The feature sets were not compared: too few firms with text had an event before the years "
    "of the backtest, or in them. Add documents for earlier years.",
    "未比较各特征集：回测年度之前或之内，有文本且发生事件的公司太少。请补充更早年度的文本。",
)
_NOTE = (
    "F1 is financial, F2 sentiment and F3 text. Only firm-years with text are used, {}. "
    "A gain whose interval includes 0 may be chance. A type I error is a missed event.",
    "F1 为财务特征，F2 为情感特征，F3 为文本特征。仅使用有文本的样本，{}。"
    "区间包含 0 的增益可能出于偶然。第一类错误指漏报。",
)
_OUT_OF_TIME = ("and each is scored out of time", "且均为样本外时间检验")
_RANDOM = ("in random folds, which are not out of time", "采用随机折，并非时间外检验")
_HEADINGS = {
    "horizon": ("Horizon", "预测期"),
    "years": ("Fiscal years", "会计年度"),
    "model": ("Feature sets", "特征集"),
    "events": ("Events", "事件数"),
    "auc": ("AUC", "AUC"),
    "gain": ("AUC gain over F1 (95% interval)", "相对 F1 的 AUC 增益（95% 区间）"),
    "average_precision": ("Average precision", "平均精确率"),
    "type_i_error": ("Type I error", "第一类错误率"),
    "type_ii_error": ("Type II error", "第二类错误率"),
}


def study_folds(
    folds: pd.DataFrame, with_text: pd.DataFrame, config: TextConfig, *, dated: bool
) -> pd.DataFrame:
    """The backtest's folds, cut down to the firm-years ``with_text`` and to a few fits.

    The horizons are those of the paper's that were run, or else all that were.
    """
    run = set(folds["horizon"]) - {REST_OF_YEAR}
    folds = folds[folds["reported"] & folds["horizon"].isin(run & PAPER_HORIZONS or run)]
    folds = folds.astype({"firm_id": "str", "fiscal_year": "int64"}).merge(with_text, on=KEY)
    plans = [_latest(own, config, dated) for _, own in folds.groupby("horizon")]
    return pd.concat([folds.iloc[:0], *plans], ignore_index=True)


def _latest(folds: pd.DataFrame, config: TextConfig, dated: bool) -> pd.DataFrame:
    training, scored = folds[folds["training"]], folds[~folds["training"]]
    labels = training.groupby("fold")["label"]
    rarer = pd.concat([labels.sum(), labels.size() - labels.sum()], axis=1).min(axis=1)
    usable = set(rarer.index[rarer >= MIN_EVENTS]) & set(scored.dropna(subset="label")["fold"])
    chosen = sorted(usable)[-config.study_years :]
    scored = scored[scored["fold"].isin(chosen)]
    if scored["label"].nunique() < 2:
        return folds.iloc[:0]
    if not dated:
        # A row is in one fold of each repeat, and must not be counted twice.
        scored = scored.drop_duplicates(KEY)
    elif not config.study_refits:
        chosen, scored = chosen[:1], scored.assign(fold=chosen[0])
    return pd.concat([training[training["fold"].isin(chosen)], scored])


def score_combinations(
    model: Pipeline, X: pd.DataFrame, folds: pd.DataFrame, *, seed: int = 0, n_jobs: int = 1
) -> pd.DataFrame:
    """The held-out scores of the model on each combination of X's sets, named as ``F1+F3``."""
    symbol = pd.Series([SYMBOLS[Column.parse(name).feature_set] for name in X], X.columns)
    present = sorted(set(symbol))
    scores = []
    for size in range(1, len(present) + 1):
        for sets in combinations(present, size):
            own = X.loc[:, symbol.isin(sets)]
            scores.append(run_folds("+".join(sets), model, own, folds, seed=seed, n_jobs=n_jobs)[0])
    return pd.concat(scores, ignore_index=True)


def measure_combinations(scores: pd.DataFrame, alerts: AlertConfig, seed: int) -> pd.DataFrame:
    """Every measure by horizon and combination. ``gain`` is the AUC less that of F1, paired."""
    rows = backtest_rows(scores, alerts)
    bootstrap = FirmBootstrap(rows["firm_id"], seed)
    table = compare_models(rows, ["horizon"], bootstrap, leader=SYMBOLS[FINANCIAL])
    return table.assign(
        gain=-table["lead_auc"], gain_low=-table["lead_auc_high"], gain_high=-table["lead_auc_low"]
    )


def comparison(table: pd.DataFrame, folds: pd.DataFrame, *, dated: bool) -> Exhibit:
    years = folds[~folds["training"]].groupby("horizon")["fiscal_year"]
    span = years.agg(lambda own: "–".join(map(str, sorted({own.min(), own.max()}))))
    gains = table[["gain", "gain_low", "gain_high"]].to_numpy()
    gain = pd.Series(["{:+.3f} ({:+.3f} to {:+.3f})".format(*row) for row in gains], table.index)
    shown = table.assign(
        horizon="T-" + table["horizon"].astype("str"),
        years=table["horizon"].map(span),
        gain=gain.mask(table["model"] == SYMBOLS[FINANCIAL], ""),
    )
    columns = [name for name in _HEADINGS if dated or name not in ("horizon", "years")]
    shown = shown[columns].rename(columns=lambda name: _HEADINGS[name][0])
    protocol = _OUT_OF_TIME if dated else _RANDOM
    note = (_NOTE[0].format(protocol[0]), _NOTE[1].format(protocol[1]))
    return Exhibit(TITLE[0], shown, note[0], chinese=dict([TITLE, note, *_HEADINGS.values()]))


def not_compared() -> Exhibit:
    note = TOO_LITTLE_TEXT
    return Exhibit(TITLE[0], pd.DataFrame(), note[0], chinese=dict([TITLE, note]))
