"""How a model or a node adds its own tables and charts to the report."""

import json
from dataclasses import dataclass, field, fields
from typing import Any, Literal, Self

import pandas as pd


@dataclass(frozen=True)
class Exhibit:
    """One table of the report's appendix.

    A fitted model offers a list of them as ``exhibits()``.

    Attributes
    ----------
    title, note
        In English, like the table's headings.
    table
        Its index is not shown.
    chart
        Draws the first column across and the others up, in place of the table.
    chinese
        The Chinese for the title, the note, and any heading or word in the table.
    """

    title: str
    table: pd.DataFrame
    note: str = ""
    chart: Literal["line", "bar"] | None = None
    chinese: dict[str, str] = field(default_factory=dict)

    def to_plain(self) -> dict[str, Any]:
        table = json.loads(self.table.to_json(orient="split", index=False))
        return {part.name: getattr(self, part.name) for part in fields(self)} | {"table": table}

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> Self:
        return cls(**plain | {"table": pd.DataFrame(**plain["table"])})
