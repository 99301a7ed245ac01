"""Each slip on the command line or in conf/ ends in one plain message."""

import sys
from importlib import import_module

import pytest
from click.testing import CliRunner
from kedro.io import DataCatalog
from kedro.runner import ParallelRunner, ThreadRunner
from omegaconf import OmegaConf

from forewarn.command import main
from forewarn.models import baselines
from forewarn.pipeline_registry import register_pipelines
from forewarn.pipelines.ingestion.nodes import read_raw_files, read_statements
from forewarn.project.checks import check_models, chosen_base
from forewarn.project.console import plain_message
from forewarn.project.context import TypedContext
from forewarn.project.hooks import RunHooks
from forewarn.project.layers import ConfigLoader
from forewarn.sources.simulation import DemoConfig, write_demo_market
from forewarn.tables import empty_table
from tests.in_memory import parameters
from tests.running import PROJECT


def told(mistake):
    try:
        mistake()
    except Exception as error:
        return plain_message(error)
    pytest.fail("The mistake went unnoticed.")


@pytest.mark.parametrize(
    ("file", "contents", "message"),
    [
        ("local/parameters.yml", b"seed: 1\nhorizons: 2\n  n_jobs: 1\n", "parameters.yml, line 3"),
        ("local/parameters.yml", b"seed: 1\nseed: 2\n", "line 2: found duplicate key seed"),
        ("local/parameters.yml", "seed: 1 # 种子\n".encode("gbk"), "Save it as UTF-8"),
        ("local/parameters.yml", b"seed: ${sed}\n", "'sed' not found"),
        ("base/parameters_mine.yml", b"seed: 1\n", "Duplicate keys"),
        ("local/globals.yml", b'input_dir: "C:\\data"\n', "globals.yml, line 1"),
    ],
)
def test_a_bad_file_in_conf(tmp_path, file, contents, message):
    (tmp_path / "base").mkdir()
    (tmp_path / "base/parameters.yml").write_text("seed: 2")
    (tmp_path / "local").mkdir()
    (tmp_path / file).write_bytes(contents)
    folders = {"base_env": "base", "default_run_env": "local"}
    assert message in told(lambda: ConfigLoader(tmp_path, **folders)["parameters"])


@pytest.mark.parametrize("runner", [ParallelRunner, ThreadRunner])
def test_a_runner_that_would_share_a_run(runner):
    given = {"runner": str(runner())}
    assert "n_jobs" in told(lambda: RunHooks().before_pipeline_run(given, None, None))


def test_names_on_the_command_line():
    pipelines = register_pipelines()
    cascade = pipelines["cascade"]
    assert "['nope']" in told(lambda: cascade.filter(node_names=["nope"]))
    assert "no nodes" in told(lambda: cascade.filter(tags=["nope"]))
    assert "run one at a time" in told(lambda: cascade + pipelines["score"])
    assert "A list goes in" in told(lambda: OmegaConf.from_dotlist(["horizons=[1"]))
    assert "nope" in told(lambda: ConfigLoader(PROJECT / "conf", env="nope")["parameters"])


def test_an_output_folder_that_is_a_file():
    given = {"output_dir": "README.md"}
    loader = ConfigLoader(PROJECT / "conf", "base", given, base_env="base")
    context = TypedContext(PROJECT, loader, "base", "forewarn", None, given)
    assert "README.md is a file" in told(lambda: context.params)


@pytest.mark.parametrize("sets", ["finacial", ["financial", "txt"], []])
def test_an_unknown_feature_set(sets):
    message = told(lambda: parameters(models={"cascade": {"features": {"sets": sets}}}))
    assert message.splitlines()[1:] == [
        f"  models.cascade.features.sets cannot be {sets!r}: give available, or a YAML list of "
        "any of financial, sentiment, text"
    ]


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (baselines.logit(alpha=-1), "'alpha' param"),
        (baselines.plain_lightgbm(num_leaves=1), "leaves"),
    ],
)
def test_a_value_that_a_library_refuses(model, message):
    assert message in told(lambda: model.fit([[n] for n in range(40)], [0, 1] * 20))


def test_a_forgotten_income_statement(tmp_path, caplog):
    write_demo_market(tmp_path, DemoConfig(firms=50, first_year=2015, file_format="csv"))
    given = parameters()
    parsed, *_ = read_raw_files(tmp_path, given.sources, given.demo, given.rules)
    read_statements(parsed, empty_table("prices"))
    assert "was found" not in caplog.text
    (tmp_path / "FS_Comins.csv").unlink()
    parsed, *_ = read_raw_files(tmp_path, given.sources, given.demo, given.rules)
    read_statements(parsed, empty_table("prices"))
    assert "No income statement was found" in caplog.text


def test_a_model_that_could_not_be_saved_is_refused_before_any_work():
    entry = {"estimator": "sklearn.neighbors.KNeighborsClassifier"}
    entry["settings"] = {"weights": lambda distances: distances}
    catalog = DataCatalog()
    catalog["params:models"] = parameters(models={"mine": entry}).models
    pipeline = register_pipelines(["mine"])["mine"]
    assert "models.mine: The model cannot be saved" in told(lambda: check_models(pipeline, catalog))


def test_check_describes_a_folder_outside_a_project(tmp_path, monkeypatch, caplog):
    caplog.set_level("INFO", "forewarn")
    write_demo_market(tmp_path, DemoConfig(firms=50, first_year=2015, file_format="csv"))
    monkeypatch.chdir(tmp_path)
    assert "Firms: 50" in CliRunner().invoke(main, ["check", "."]).output
    assert "not a project folder" in CliRunner().invoke(main, ["check"]).output


def test_a_bug_keeps_its_traceback():
    assert told(lambda: int("x")) is None


def test_load_versions_may_name_one_earlier_run():
    assert chosen_base({"model": "1", "statements": "1"}, None, {"report"}) == "1"
    assert "mix runs" in told(lambda: chosen_base({"model": "1"}, "2", {"report"}))
    assert "mix runs" in told(lambda: chosen_base({"model": "1"}, None, {"model"}))


def test_the_settings_leave_pythons_excepthook_alone(monkeypatch):
    before = sys.excepthook
    monkeypatch.delitem(sys.modules, "forewarn.settings", raising=False)
    import_module("forewarn.settings")
    assert sys.excepthook is before
