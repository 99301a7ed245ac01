import subprocess
import sys
import threading
import zipfile

import pandas as pd
import pytest
from sklearn.dummy import DummyClassifier
from sklearn.preprocessing import FunctionTransformer

from forewarn.errors import ForewarnError
from forewarn.models import BaggingCascadeClassifier
from forewarn.watchlist import model_file
from forewarn.watchlist.model_file import load_model, save_model, unknown_types


@pytest.fixture
def path(tmp_path):
    save_model({"kind": ForewarnError}, tmp_path / "model.skops")
    return tmp_path / "model.skops"


def test_an_unknown_class_opens_only_once_it_is_trusted(path):
    with pytest.raises(ForewarnError, match=r"holds forewarn\.errors\.ForewarnError"):
        load_model(path)
    assert load_model(path, ["forewarn.errors.ForewarnError"]) == {"kind": ForewarnError}


@pytest.mark.parametrize("name", ["build_estimator", "ForewarnError"])
def test_a_models_module_does_not_vouch_for_its_functions_or_imports(path, name):
    with zipfile.ZipFile(path) as file:
        schema = file.read("schema.json").decode()
    schema = schema.replace("forewarn.errors", "forewarn.models.building")
    with zipfile.ZipFile(path, "w") as file:
        file.writestr("schema.json", schema.replace("ForewarnError", name))
    with pytest.raises(ForewarnError, match="does not know"):
        load_model(path)


def test_a_damaged_file_is_refused(path):
    path.write_bytes(path.read_bytes()[:100])
    with pytest.raises(ForewarnError, match="is damaged"):
        load_model(path)


def test_a_newer_format_is_refused(path, monkeypatch):
    with monkeypatch.context() as newer:
        newer.setattr(model_file, "FORMAT_VERSION", 99)
        save_model([], path)
    with pytest.raises(ForewarnError, match="has model format 99"):
        load_model(path)


def test_saving_leaves_torch_unloaded(path):
    program = (
        "import sys; from forewarn.watchlist.model_file import save_model;"
        "save_model([], sys.argv[1]); sys.exit('torch' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program, path]).returncode == 0


def test_a_file_names_none_of_forewarns_modules(path):
    save_model(BaggingCascadeClassifier(n_rounds=3), path)
    with zipfile.ZipFile(path) as file:
        assert b"forewarn." not in file.read("schema.json")
    assert load_model(path).n_rounds == 3


def test_a_setting_that_a_class_has_gained_since_takes_its_default(path):
    older = BaggingCascadeClassifier(n_rounds=3)
    del older.random_state
    save_model(older, path)
    assert load_model(path).get_params() == BaggingCascadeClassifier(n_rounds=3).get_params()


def test_an_estimator_may_keep_pandas_objects(path):
    table = pd.DataFrame({"roa": [0.1, 0.3], "board": ["main", None]}, index=["a", "b"])
    model = DummyClassifier()
    model.kept_ = {"table": table, "means": table[["roa"]].mean(), "columns": table.columns}
    save_model(model, path)
    assert model.kept_["table"] is table
    kept = load_model(path).kept_
    pd.testing.assert_frame_equal(kept["table"], table)
    pd.testing.assert_series_equal(kept["means"], pd.Series({"roa": 0.2}))
    pd.testing.assert_index_equal(kept["columns"], table.columns)


def test_what_cannot_be_saved_is_named():
    with pytest.raises(ForewarnError, match="<lambda> cannot be imported"):
        unknown_types(FunctionTransformer(lambda X: X))
    with pytest.raises(ForewarnError, match="cannot be saved"):
        unknown_types(DummyClassifier(constant=threading.Lock()))


def test_the_same_model_gives_the_same_bytes(path):
    def saved():
        save_model(DummyClassifier().fit([[0], [1]], [0, 1]), path)
        return path.read_bytes()

    assert saved() == saved()


@pytest.mark.filterwarnings("ignore:Trying to unpickle")
def test_a_model_that_this_scikit_learn_cannot_open_names_the_one_that_can(path, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr("sklearn.base.__version__", "1.2.3")
        save_model(DummyClassifier(), path)
    monkeypatch.setattr(DummyClassifier, "__setstate__", lambda self: None)
    with pytest.raises(ForewarnError, match=r"pip install scikit-learn==1\.2\.3"):
        load_model(path)
