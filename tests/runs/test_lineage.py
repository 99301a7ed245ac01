import pytest

from forewarn.disk import sha256
from forewarn.errors import ForewarnError
from forewarn.features.text.config import TextConfig
from forewarn.project.hooks import named_files
from forewarn.runs.history import changed_inputs
from forewarn.runs.lineage import find_base, still_valid
from forewarn.runs.manifest import (
    Manifest,
    Stored,
    installed_packages,
    load_manifest,
    manifest_path,
)

UPSTREAM = {
    "panel": ["raw_files", "params:sample"],
    "scores": ["raw_files", "params:sample", "panel", "params:seed"],
    "model": ["raw_files", "params:sample", "panel", "params:seed"],
}


def run(run_id="new", **fields):
    defaults = {
        "pipelines": ["cascade"],
        "nodes": [],
        "status": "finished",
        "simulated": False,
        "parameters": {"seed": 0, "sample": {"firms_file": "firms.txt"}},
        "inputs": {"a.csv": "1"},
        "other_inputs": {"params:sample.firms_file": "2"},
        "packages": installed_packages(),
        "written": {n: Stored(version=run_id, path=n, upstream=u) for n, u in UPSTREAM.items()},
    }
    return Manifest(run_id=run_id, **defaults | fields)


@pytest.fixture(autouse=True)
def files(tmp_path):
    for name in UPSTREAM:
        (tmp_path / name).touch()


def test_the_newest_run_that_fits_is_taken(tmp_path):
    for past in (run("1"), run("2"), run("3", inputs={}), run("4", status="failed")):
        past.save(tmp_path)
    assert find_base(tmp_path, run(), ["panel"], None).run_id == "2"
    assert find_base(tmp_path, run(), ["panel"], "1").run_id == "1"
    assert find_base(tmp_path, run(), ["model"], None).run_id == "3"


@pytest.mark.parametrize(
    ("difference", "needed", "message"),
    [
        ({"simulated": True}, "model", "simulated demo market"),
        ({"status": "running"}, "model", "did not finish"),
        ({"inputs": {"a.csv": "9"}}, "panel", "other input files"),
        ({"other_inputs": {"params:sample.firms_file": "9"}}, "panel", "other sample"),
        ({"parameters": {"text": {"word_lists": ["a.csv"]}}}, "model", "other text.word_lists"),
        ({"format_version": 1}, "panel", "another version of forewarn"),
        ({"packages": {"forewarn": "0.0.1"}}, "panel", "another version of forewarn"),
        ({"written": {}}, "panel", "has no panel"),
    ],
)
def test_a_run_that_does_not_fit_is_refused_even_by_name(tmp_path, difference, needed, message):
    run("1", **difference).save(tmp_path)
    with pytest.raises(ForewarnError, match=message):
        find_base(tmp_path, run(), [needed], "1")


def test_a_refusal_names_the_run_that_has_the_datasets_and_not_a_later_score(tmp_path):
    for past in (run("1", parameters={"seed": 3}), run("2", written={})):
        past.save(tmp_path)
    with pytest.raises(ForewarnError, match=r"run 1 was made with other .*seed"):
        find_base(tmp_path, run(), ["scores"], None)


def test_an_edited_word_list_is_noticed_but_does_not_bar_a_model_of_format_1(tmp_path):
    def with_words(run_id, words):
        (path := tmp_path / "negative.txt").write_text(words)
        files = named_files(TextConfig(word_lists=[path]), "params:text")
        return run(run_id, other_inputs={name: sha256(file) for name, file in files})

    trained, same, edited = with_words("1", "loss"), with_words("2", "loss"), with_words("3", "bad")
    trained.save(tmp_path)
    assert find_base(tmp_path, same, ["model"], None).run_id == "1"
    with pytest.raises(ForewarnError, match=r"other text\.word_lists"):
        find_base(tmp_path, edited, ["model"], None)
    assert changed_inputs(trained, edited) == ["params:text.word_lists.0 is changed"]

    (unhashed := run("1", format_version=1, other_inputs={})).save(tmp_path)
    assert find_base(tmp_path, same, ["model"], None).run_id == "1"
    assert changed_inputs(unhashed, same) == []


def test_what_follows_from_a_rewritten_dataset_is_not_carried_on():
    assert list(still_valid(run("1"), run(), ["scores"])) == ["panel", "model"]
    assert still_valid(run("1"), run(), ["panel"]) == {}


def test_a_newer_or_damaged_manifest_is_refused(tmp_path):
    run("1", format_version=99).save(tmp_path)
    with pytest.raises(ForewarnError, match="newer forewarn"):
        load_manifest(tmp_path, "1")
    manifest_path(tmp_path, "1").write_text("{")
    with pytest.raises(ForewarnError, match="damaged"):
        load_manifest(tmp_path, "1")
