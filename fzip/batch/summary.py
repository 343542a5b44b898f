"""A run's inputs, ranked for review: as rows, as CSV and as a page."""

import csv
import io
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from fzip.batch.job import Outcome
from fzip.common.text import printable, timecode
from fzip.outputs.folder import write_whole
from fzip.outputs.html import render

_COLUMNS = ["input", "status", "priority", "suspicious_events", "inconclusive", "duration"]
_COLUMNS += ["finding", "output_dir", "error"]


@dataclass(frozen=True, slots=True)
class Row:
    """The little of an outcome that has to be held until the run ends."""

    input: str
    status: str
    priority: float | None
    suspicious_events: int | None
    inconclusive: bool | None
    duration: float | None
    finding: str
    output_dir: str | None
    error: str | None

    @classmethod
    def of(cls, outcome: Outcome) -> "Row":
        finding = "inconclusive" if outcome.inconclusive else ""
        for event in outcome.top_events[:1]:
            finding = f"{event['kind'].replace('_', ' ')} at {timecode(event['start_time'])}"
        shared = {name: getattr(outcome, name) for name in _COLUMNS if name != "finding"}
        return cls(finding=finding, **shared)


def rank(rows: Iterable[Row]) -> list[Row]:
    return sorted(rows, key=lambda row: (row.priority is None, -(row.priority or 0), row.input))


def write_csv(path: Path, rows: list[Row]) -> None:
    text = io.StringIO()
    csv.writer(text).writerows(
        [_COLUMNS, *([_cell(getattr(row, name)) for name in _COLUMNS] for row in rows)]
    )
    write_whole(path, text.getvalue())


def _cell(value: object) -> object:
    """A leading apostrophe stops a spreadsheet from running text as a formula."""
    if not isinstance(value, str):
        return value
    text = printable(value)
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text


def write_index(path: Path, rows: list[Row]) -> None:
    """Names are shown from the folder that the inputs share, so the page holds no absolute path."""
    shared = os.path.commonpath([os.path.dirname(os.path.abspath(row.input)) for row in rows])
    shown = []
    for row in rows:
        name = os.path.relpath(row.input, shared)
        shown.append(
            {
                "row": row,
                "name": name,
                "link": row.output_dir and quote(Path(row.output_dir).name) + "/report.html",
                "error": row.error and row.error.replace(str(Path(row.input)), name),
            }
        )
    write_whole(path, render("index.html", inputs=shown))
