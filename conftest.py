"""What the examples in the front door's docstrings start from."""

from functools import cache

import pytest

import forewarn


@cache
def _examples():
    study = forewarn.load(demo={"firms": 200, "first_year": 2011}, horizons=2, n_jobs=1)
    return {"forewarn": forewarn, "study": study, "model": study.fit("logit")}


@pytest.fixture(autouse=True)
def _front_door(request, doctest_namespace):
    if isinstance(request.node, pytest.DoctestItem) and request.node.name.startswith(
        "forewarn.study."
    ):
        doctest_namespace.update(_examples(), folder=request.getfixturevalue("tmp_path"))
