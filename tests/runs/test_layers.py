"""A project's conf folder over the package's defaults, also as release 0.1.0 wrote it."""

import logging
import shutil
import sys

import pytest
from kedro.io import DataCatalog

from forewarn.conf import RELEASE_0_1, default_parameters, merged, read_defaults
from forewarn.errors import ForewarnError
from forewarn.project import layers
from forewarn.project.layers import ConfigLoader


def loaded(conf, key, files=None, **runtime):
    for name, text in (files or {}).items():
        (conf / name).parent.mkdir(exist_ok=True)
        (conf / name).write_text(text)
    runtime["output_dir"] = str(conf / "out")
    return ConfigLoader(conf, None, runtime, base_env="base", default_run_env="local")[key]


def test_each_layer_changes_only_what_it_names(tmp_path):
    files = {
        "base/parameters.yml": "seed: 1\nhorizons: 1\nbacktest: {first_year: 2010}",
        "local/parameters.yml": "seed: 2\nhorizons: 2\nbacktest: {last_year: 2019}",
    }
    changes = {"seed": 3, "horizons": 2, "backtest": {"first_year": 2010, "last_year": 2019}}
    expected = default_parameters(**changes, output_dir=str(tmp_path / "out"))
    assert loaded(tmp_path, "parameters", files, seed=3) | {"input_dir": "data/01_raw"} == expected


def test_a_catalog_entry_replaces_the_default_whole(tmp_path):
    catalog = loaded(tmp_path, "catalog", {"base/catalog.yml": "firms: {type: MemoryDataset}"})
    assert catalog["firms"] == {"type": "MemoryDataset"}
    assert catalog["events"]["filepath"].startswith(str(tmp_path / "out"))


@pytest.fixture
def released(tmp_path, monkeypatch):
    """The folder that 0.1.0 wrote, under a package whose defaults have all moved on."""
    shutil.copytree(RELEASE_0_1, tmp_path / "base")
    later = {
        "seed": 7,
        "alerts": {"capacity": 0.07},
        "report": {"language": "zh"},
        "models": {"cascade": {"features": {"lags": 3}}, "mine": {"raw": True}},
    }

    def defaults(key, *folder):
        found = read_defaults(key, *folder)
        return merged(found, later) if key == "parameters" and not folder else found

    monkeypatch.setattr(layers, "read_defaults", defaults)
    return tmp_path


def edit(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


def test_an_untouched_folder_of_the_release_gets_todays_defaults(released, tmp_path_factory):
    empty = tmp_path_factory.mktemp("empty")
    for key in ("parameters", "catalog"):
        found = str(loaded(released, key)).replace(str(released), "")
        assert found == str(loaded(empty, key)).replace(str(empty), "")


def test_a_folder_of_the_release_keeps_what_its_owner_changed(released):
    edit(released / "base/parameters.yml", "capacity: 0.05", "capacity: 0.2")
    edit(released / "base/parameters.yml", "{lags: 1}", "{lags: 1}\n    settings: {n_rounds: 9}")
    edit(released / "base/parameters_neural.yml", "    extra: torch\n", "")
    edit(released / "base/catalog.yml", "trusted: []", "trusted: [my.Class]")
    files = {
        "base/parameters_models.yml": "models: {mine: {estimator: my.Class}}",
        "local/parameters.yml": "report: {language: en}",
    }
    found = loaded(released, "parameters", files)
    assert (found["seed"], found["alerts"]["capacity"]) == (7, 0.2)
    assert found["report"]["language"] == "en"
    assert found["models"]["cascade"]["features"]["lags"] == 3
    assert found["models"]["cascade"]["settings"]["n_rounds"] == 9
    assert "extra" not in found["models"]["hybrid"]
    assert found["models"]["mine"] == {"estimator": "my.Class"}
    assert loaded(released, "catalog")["cluster_model"]["trusted"] == ["my.Class"]


OWN_CODE = """
from sklearn.dummy import DummyClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

class Helper: ...

class Mine(DummyClassifier): ...

def doubled(X): return 2 * X

def make(): return make_pipeline(FunctionTransformer(doubled), Mine())
"""
NAMED = {"base/parameters.yml": "models: {mine: {estimator: own_code.make}}"}


@pytest.fixture
def own(tmp_path, monkeypatch):
    (tmp_path / "own_code.py").write_text(OWN_CODE)
    monkeypatch.syspath_prepend(tmp_path)
    yield __import__("own_code")
    del sys.modules["own_code"]


def model_dataset(conf, files=None):
    dataset = DataCatalog.from_config(loaded(conf, "catalog", files), save_version="1")["model"]
    dataset.pinned = "1"
    return dataset


def test_code_that_the_configuration_names_needs_no_listing(tmp_path, own):
    model = own.make()
    model[-1].helper_ = own.Helper()
    model_dataset(tmp_path).save(model)
    with pytest.raises(Exception, match=r"own_code\.Helper, own_code\.Mine, own_code\.doubled"):
        model_dataset(tmp_path).load()
    assert model_dataset(tmp_path, NAMED).load()[0].transform(2) == 4


def test_a_run_never_fails_on_the_model_that_it_has_just_fitted(tmp_path, own, caplog):
    dataset = model_dataset(tmp_path, NAMED)
    dataset.save([own.Mine(), ForewarnError])
    with caplog.at_level(logging.WARNING):
        assert dataset.load()[1] is ForewarnError
    assert "holds forewarn.errors.ForewarnError" in caplog.text
    listed = {"base/globals.yml": "trusted: [forewarn.errors.ForewarnError]"}
    assert model_dataset(tmp_path, listed).load()[1] is ForewarnError
