"""CPU time and peak memory from a corpus on disk to the sentiment and TF-IDF features.

usage: python -m tests.benchmarks.text [DOCUMENTS] [parquet|zip]
       python -m tests.benchmarks.text run FOLDER [DOCUMENTS] [available|financial]

Each document has 10,000 characters, drawn from thousands of Chinese words by Zipf's law.
A tenth of the corpus is measured first, to show how the time grows.

``run`` gives each report of a demo market a document, and takes the folder through a Kedro run
whose cascade uses all three feature sets, or the financial one. It prints the peak memory
between the lines of the run's log.
"""

import os
import resource
import subprocess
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
import psutil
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
from forewarn.sources.simulation import DemoConfig, write_demo_market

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


def write_parquet(rows, folder):
    cells = [pa.array([text.encode()], pa.large_string()) for text in texts(len(rows))]
    table = pa.table(rows).append_column("text", pa.chunked_array(cells))
    pq.write_table(table, folder / "texts.parquet")


def write_market(folder, count):
    write_demo_market(folder, DemoConfig(firms=count // 12))
    discussions = folder / "BDT_MDAEmotAnal.csv"
    reports = pd.read_csv(discussions, dtype=str).sample(count, random_state=0).sort_index()
    discussions.unlink()
    years = reports["Enddate"].str[:4].astype(int).to_numpy()
    write_parquet(pd.DataFrame({"firm_id": reports["Symbol"].array, "fiscal_year": years}), folder)


def write_corpus(folder, count, form):
    rows = keys(count)
    sheets = rows.set_axis(["Stkcd", "Accper"], axis=1).assign(A001000000=1)
    sheets.to_csv(folder / "FS_Combas.csv", index=False)
    if form == "parquet":
        write_parquet(rows, folder)
        return
    with zipfile.ZipFile(folder / "reports.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as out:
        for (firm, year), text in zip(rows.to_numpy(), texts(count), strict=True):
            out.writestr(f"{firm}_{year}.txt", text)


def gigabytes(usage):
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 2**10) / 1e9


def to_features(folder):
    """As in a run, each stage's input is let go once it has been used."""
    clock = [time.process_time()]

    def report(stage):
        clock.append(time.process_time())
        peak = gigabytes(resource.getrusage(resource.RUSAGE_SELF))
        print(f"  {stage:22}{clock[-1] - clock[-2]:8.1f} s{peak:7.2f} GB so far", flush=True)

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


def through_kedro(folder, count=50_000, sets="available"):
    folder = Path(folder).resolve()
    if not (folder / "input").exists():
        in_new_process(write_market, folder / "input", int(count))
    parameters = (
        f"input_dir={folder}/input,output_dir={tempfile.mkdtemp(dir=folder)},n_jobs=1,horizons=2,"
        "backtest.first_year=2020,backtest.any_day=false"
    )
    if sets == "available":
        parameters += ",models.cascade.features.sets=available"
    command = ["kedro", "run", "--pipeline=cascade", "--params", parameters]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT) as run:
        process, peak = psutil.Process(run.pid), 0
        os.set_blocking(run.stdout.fileno(), False)
        while not (ended := os.wait4(run.pid, os.WNOHANG))[0]:
            peak = max(peak, process.memory_info().rss)
            if said := run.stdout.read():
                print(f"{peak / 1e9:.2f} GB until {said.decode().strip()}", flush=True)
                peak = 0
            time.sleep(0.1)
    used = ended[2]
    print(f"{used.ru_utime + used.ru_stime:.0f} CPU seconds, {gigabytes(used):.2f} GB at most")


if __name__ == "__main__":
    through_kedro(*sys.argv[2:]) if sys.argv[1:2] == ["run"] else main(*sys.argv[1:])
