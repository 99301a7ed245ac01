import subprocess
import sys
import zipfile

import pytest

from forewarn.errors import ForewarnError
from forewarn.watchlist import model_file
from forewarn.watchlist.model_file import load_model, save_model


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
