"""CPU time and peak memory of a Kedro run on a large corpus.

usage: python -m tests.benchmarks.text FOLDER [DOCUMENTS] [available|financial]

Reports of a demo market get a document of 10,000 characters each, drawn from thousands of Chinese
words by Zipf's law. The cascade uses all three feature sets, or the financial one. The peak memory
is printed between the lines of the run's log.
"""

import os
import subprocess
import sys
import tempfile
import time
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

from forewarn.features.text.word_lists import is_chinese, load_word_lists
from forewarn.sources.simulation import DemoConfig, write_demo_market

CHARACTERS = 10_000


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


def gigabytes(usage):
    return usage.ru_maxrss * (1 if sys.platform == "darwin" else 2**10) / 1e9


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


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
    through_kedro(*sys.argv[1:])
