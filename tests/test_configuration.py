import re
from typing import get_args

import pytest
from kedro.io import DataCatalog
from pydantic import BaseModel

from forewarn.datasets import RunDataset
from forewarn.errors import ForewarnError
from forewarn.indicators import INDICATORS
from forewarn.parameters import Parameters
from forewarn.pipeline_registry import register_pipelines
from forewarn.project.layers import ConfigLoader
from forewarn.tables import ITEMS
from tests.in_memory import parameters
from tests.running import PROJECT


def test_every_output_is_a_versioned_file_of_its_own():
    loader = ConfigLoader(PROJECT / "conf", base_env="base", default_run_env="base")
    catalog = DataCatalog.from_config(loader["catalog"])
    names = {name for p in register_pipelines().values() for name in p.all_outputs()}
    # Ingestion's nodes hand these to one another, and the canonical tables hold all of them.
    passed_on = {name for name in names if name.startswith("dropped_")}
    names -= {"parsed_tables", "firm_details", *passed_on}
    assert [name for name in names if not isinstance(catalog.get(name), RunDataset)] == []
    assert len({catalog.get(name).path_of("v") for name in names}) == len(names)


@pytest.mark.parametrize(("given", "horizons"), [(2, [2]), ("2-4", [2, 3, 4]), ([3, 1], [1, 3])])
def test_horizons(given, horizons):
    assert parameters(horizons=given).horizons == horizons


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"horizon": 2}, "horizon is not a parameter; did you mean horizons"),
        ({"horizons": "4-2"}, "horizons cannot be '4-2'"),
        ({"horizons": 6}, "from 1 to 5"),
        ({"scoring_date": "05-01"}, "scoring_date cannot be '05-01'"),
        ({"n_jobs": 0}, "n_jobs cannot be 0"),
        ({"backtest": {"first_year": 2019, "last_year": 2012}}, "first_year is after last_year"),
        ({"indicators": [{"id": "roa", "formula": "1", "english": "x"}]}, "roa is taken"),
    ],
)
def test_a_bad_parameter_names_itself(mistake, message):
    with pytest.raises(ForewarnError, match=message):
        parameters(**mistake)


def words_in(pattern):
    text = " ".join(page.read_text(encoding="utf-8") for page in PROJECT.glob(pattern))
    return set(re.findall(r"\w+", text))


def parameter_names(hint=Parameters, prefix=""):
    """Every dotted name, also within lists and entries."""
    if isinstance(hint, type) and issubclass(hint, BaseModel):
        for key, field in hint.model_fields.items():
            yield prefix + key
            yield from parameter_names(field.annotation, f"{prefix}{key}.")
    for part in get_args(hint):
        yield from parameter_names(part, prefix)


def is_documented(name):
    """Whether it stands as code in parameters.md, or in a page to which that sends its reader."""
    docs, (group, *within) = PROJECT / "docs", name.split(".")
    index = (docs / "parameters.md").read_text(encoding="utf-8")
    has_row = bool(re.search(rf"^\|[^|]*`{name}[`.]|under `{name}`", index, re.M))
    if has_row or not within:
        return has_row
    rows = re.findall(rf"^\|[^|]*`{group}[`.].*", index, re.M)
    pages = re.findall(r"\((\w+\.md)", " ".join(rows)) if rows else ["parameters.md"]
    text = "\n".join((docs / page).read_text(encoding="utf-8") for page in pages)
    return bool(re.search(rf"`(\w+\.)*{within[-1]}[`.:=]|^ *(- )?{within[-1]}:", text, re.M))


def test_the_docs_name_every_parameter():
    # Only the bundled indicators are read from CSMAR's tables of ratios.
    assert [n for n in parameter_names() if not is_documented(n)] == ["indicators.csmar_code"]
    assert not any(map(is_documented, ["workers", "backtest.seed", "download.match"]))


def test_the_docs_name_every_item_and_set():
    sets = {name for indicator in INDICATORS.values() for name in indicator.sets}
    assert {*ITEMS, *sets} <= words_in("docs/indicators.md")


def test_links_between_pages_lead_somewhere():
    for page in [PROJECT / "README.md", *PROJECT.glob("docs/*.md")]:
        links = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
        assert [link for link in links if not (page.parent / link).exists()] == [], page
