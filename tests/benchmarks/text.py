"""CPU time and peak memory from a corpus on disk to the sentiment and TF-IDF features.

usage: python -m tests.benchmarks.text [DOCUMENTS] [parquet|zip]

Each document has 10,000 characters, drawn from thousands of Chinese words by Zipf's law.
A tenth of the corpus is measured first, to show how the time grows.
"""

import resource
import sys
import tempfile
import time
import zipfile
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import rjieba

from forewarn.features.inputs import FeatureConfig, build_features
from forewarn.features.text.config import TextConfig
from forewarn.features.text.features import text_tables
from forewarn.features.text.terms import TermSelector
from forewarn.features.text.word_lists import is_chinese, load_word_lists
from forewarn.indicators import INDICATORS
from forewarn.sources import read_market

CHARACTERS = 10_000
YEARS = range(2008, 2021)


def keys(count):
    rows = [(f"{at // len(YEARS) + 1:06}", YEARS[at % len(YEARS)]) for at in range(count)]
    return pd.DataFrame(rows, columns=["firm_id", "fiscal_year"])


def texts(count):
    rng = np.random.default_rng(0)
    listed = sorted(filter(is_chinese, set().union(*load_word_lists().values())))
    pairs = map("".join, product(sorted(set("".join(listed))), repeat=2))
    known = list(filter(rjieba.has_word, pairs))
    words = np.array(["，", "。", *rng.permutation(listed + known)], object)
    chance = 1 / np.arange(3, len(words) + 3)
    stream = "".join(rng.choice(words, 2_000_000, p=chance / chance.sum()))
    starts = rng.integers(len(stream) - CHARACTERS, size=count)
    return (stream[start : start + CHARACTERS] for start in starts)


def write_corpus(folder, count, form):
    rows, corpus = keys(count), texts(count)
    sheets = rows.set_axis(["Stkcd", "Accper"], axis=1).assign(A001000000=1)
    sheets.to_csv(folder / "FS_Combas.csv", index=False)
    if form == "parquet":
        column = pa.chunked_array([pa.array([text.encode()], pa.large_string()) for text in corpus])
        pq.write_table(pa.table(rows).append_column("text", column), folder / "texts.parquet")
        return
    with zipfile.ZipFile(folder / "reports.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as out:
        for (firm, year), text in zip(rows.to_numpy(), corpus, strict=True):
            out.writestr(f"{firm}_{year}.txt", text)


def to_features(folder):
    """As in a run, each stage's input is let go once it has been used."""
    clock = [time.process_time()]

    def report(stage):
        clock.append(time.process_time())
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        gigabytes = peak * (1 if sys.platform == "darwin" else 2**10) / 1e9
        print(f"  {stage:22}{clock[-1] - clock[-2]:8.1f} s{gigabytes:7.2f} GB so far", flush=True)

    documents = read_market(folder).documents
    report("reading")
    sentiment, tokens = text_tables(documents, "04-30", TextConfig())
    del documents
    report("tokens and sentiment")
    config = FeatureConfig(sets=["sentiment", "text"])
    X = build_features(sentiment, {"sentiment": sentiment, "text": tokens}, config, INDICATORS)
    features = TermSelector().fit_transform(X, np.arange(len(X)) % 50 == 0)
    report("TF-IDF")
    return features.shape, clock[-1] - clock[0]


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main(count=50_000, form="parquet"):
    for size in (int(count) // 10, int(count)):
        with tempfile.TemporaryDirectory() as folder:
            print(f"{size:,} documents as {form}", flush=True)
            in_new_process(write_corpus, Path(folder), size, form)
            shape, seconds = in_new_process(to_features, Path(folder))
            print(
                f"  {shape[0]:,} rows of {shape[1]} features, {1000 * seconds / size:.2f} ms each"
            )


if __name__ == "__main__":
    main(*sys.argv[1:])
