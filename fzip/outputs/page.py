"""report.html: the findings as one page that needs no network and no server."""

import base64
from dataclasses import asdict
from pathlib import Path
from typing import Any

from markupsafe import Markup

from fzip.analysis import Analysis
from fzip.answers.answers import QUESTIONS
from fzip.outputs import record
from fzip.outputs.cards import cards, figures, outcome
from fzip.outputs.colours import COLOURS, OPACITY
from fzip.outputs.facts import layout_rows, origin_rows, without_codes
from fzip.outputs.html import render
from fzip.outputs.layers import PALETTE, TILES_PER_SHEET, layers
from fzip.outputs.leads import MAX_SEARCH_FRAMES, copy_name
from fzip.outputs.pictures import Stills, lead_card, opens_with_map, poster_row
from fzip.outputs.timeline import Timeline
from fzip.outputs.videos import has_sound
from fzip.outputs.wording import worth_showing

# A browser lets a page save frames only of a video that is inside it. With a preview of this size,
# about a minute, the page can still be sent by mail.
_MAX_FILM_BYTES = 12 * 2**20
_MAX_LISTED = 40  # leads, or copies
_MAX_SPANS = 3  # of one copy


def write_page(path: Path, analysis: Analysis, stills: Stills) -> None:
    report, name = analysis.report, analysis.features.video.path.absolute().name
    all_cards, timeline = cards(analysis), Timeline(analysis)
    lead = lead_card(all_cards)
    poster = poster_row(analysis, lead)
    changed = record.changed_settings(report)
    origin = list(origin_rows(report.file)) if report.file else []
    layout = list(layout_rows(report.file)) if report.file else []
    answers = {question: answer.model_dump() for question, answer in report.answers.items()}
    data = {
        "times": analysis.frames["time"].round(6).tolist(),
        "indices": analysis.frames["index"].tolist(),
        "span": timeline.span,
        "opening": poster if lead else 0,
        "layers": [asdict(layer) for layer in layers(analysis)] if stills.poster else [],
        "palette": PALETTE.tolist(),
        "tilesPerSheet": TILES_PER_SHEET,
    }
    page = render(
        "report.html",
        name=name,
        stem=Path(name).stem,
        report=report,
        questions=QUESTIONS,
        answers=worth_showing(answers, is_pruning=bool(report.pruning)),
        assessment=analysis.page_assessment,
        still=analysis.is_still,
        without_codes=without_codes,
        origin=origin,
        layout=layout,
        positions=record.positions(report),
        cards=all_cards,
        figures=figures(analysis, all_cards) if stills.poster else {},
        search_frames=stills.to_search_with,
        max_search_frames=MAX_SEARCH_FRAMES,
        listed_leads=sorted(report.leads, key=lambda each: each.kind == "caption")[:_MAX_LISTED],
        max_listed=_MAX_LISTED,
        max_spans=_MAX_SPANS,
        copy_name=copy_name,
        is_cut_short=analysis.features.is_cut_short or bool(analysis.background.unfinished),
        lead=lead,
        poster=poster,
        with_map=opens_with_map(analysis),
        stills=stills,
        film=_film(path.with_name("preview.mp4")),
        has_sound=has_sound(analysis),
        timeline=timeline,
        outcomes={examiner: outcome(report.events, examiner) for examiner in report.checks},
        ramp=[bytes(colour).hex() for colour in COLOURS[::51]],
        opacity=round(100 * OPACITY),
        settings={key: record.in_words(value) for key, value in report.provenance.settings.items()},
        changed=changed,
        command=record.command(report, name, changed),
        frames_command=record.frames_command(report, name),
        data=data,
    )
    path.write_text(page, encoding="utf-8")


def _film(preview: Path) -> dict[str, Any] | None:
    if not preview.exists():
        return None
    size = preview.stat().st_size
    inside = base64.b64encode(preview.read_bytes()).decode() if size <= _MAX_FILM_BYTES else ""
    return {"bytes": size, "base64": Markup(inside)}
