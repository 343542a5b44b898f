"""One pass over the pictures, for the overlay, the clean preview and the page's stills."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import cv2
import numpy as np

from fzip.analysis import Analysis
from fzip.answers.events import Event
from fzip.common.progress import Monitor
from fzip.media.prefetch import prefetch
from fzip.outputs.cards import Card, cards
from fzip.outputs.html import data_url
from fzip.outputs.leads import SearchFrame, search_frames
from fzip.outputs.overlay import overlay_for, with_panels
from fzip.outputs.videos import open_videos

_MAX_SIDE = 640  # pixels, of the preview and the overlay
_MIN_SIDE = 320  # tiny frames are enlarged, to leave room for the legend
_CROP_SIDE = 280
_STILL_SIDE = 2048  # of a still on its page, which is there to be zoomed into
_MAX_ILLUSTRATED = 100  # events with crops, or frames with kept patches, on one page
_JPEG_QUALITY = 82
_STILL_JPEG_QUALITY = 92


@dataclass
class Stills:
    """JPEG data URLs for the page."""

    poster: str = ""  # what is printed, and shown where the video cannot be
    clean: str = ""  # a still, with nothing drawn on it
    size: tuple[int, int] = (0, 0)  # of the preview
    # By card, then by moment: a row and its picture.
    crops: dict[int, dict[str, tuple[int, str]]] = field(default_factory=lambda: defaultdict(dict))
    kept: list[str] = field(default_factory=list)
    to_search_with: list[SearchFrame] = field(default_factory=list)


def lead_card(all_cards: list[Card]) -> Card | None:
    """The event that a page opens on: the strongest that a frame shows."""
    return next((card for card in all_cards if card.event.suspicious and card.is_shown), None)


def poster_row(analysis: Analysis, lead: Card | None) -> int:
    """Without an event it is the middle, which unlike the first frame is seldom black."""
    return lead.at if lead else len(analysis.frames) // 2


def opens_with_map(analysis: Analysis) -> bool:
    """Where the picture was examined and nothing was found, colour would look like a finding."""
    report = analysis.report
    has_place = any(event.suspicious and event.box for event in report.events)
    return bool(analysis.kept) or has_place or report.answers["altered"].level != "none"


def draw(folder: Path, analysis: Analysis, monitor: Monitor, *, for_page: bool) -> Stills:
    """Write the overlay and, for a page, the preview."""
    if analysis.kept or not for_page:
        return _draw_rows(folder, analysis, monitor, for_page=for_page)
    # Those frames are larger, so they are decoded again, while the encoder is busy.
    with ThreadPoolExecutor(1, "fzip-decode") as thread:
        to_search_with = thread.submit(search_frames, analysis)
        stills = _draw_rows(folder, analysis, monitor, for_page=True)
        stills.to_search_with = to_search_with.result()
    return stills


def _draw_rows(folder: Path, analysis: Analysis, monitor: Monitor, *, for_page: bool) -> Stills:
    overlay, stills, all_cards = overlay_for(analysis), Stills(), cards(analysis)
    filed = with_panels(overlay, analysis)
    wanted = _crops_by_row(all_cards) if for_page else {}
    poster = poster_row(analysis, lead_card(all_cards))
    frames = (_scaled(rgb, max(_MIN_SIDE, *rgb.shape)) for rgb in analysis.pictures(_MAX_SIDE))
    with ExitStack() as stack:
        for row, rgb in enumerate(stack.enter_context(prefetch(frames, depth=4))):
            stills.size = rgb.shape[1], rgb.shape[0]
            if analysis.is_still:
                (folder / "overlay.png").write_bytes(_encode(".png", filed.draw(rgb, row)))
                if for_page:
                    (folder / "preview.png").write_bytes(_encode(".png", rgb))
                    (large,) = analysis.pictures(_STILL_SIDE)
                    stills.clean = _jpeg(large, _STILL_JPEG_QUALITY)
            else:
                if row == 0:
                    films = open_videos(folder, analysis, filed, rgb, with_preview=for_page)
                    write = stack.enter_context(films)
                write(rgb, row)
            for number, moment in wanted.get(row, []):
                crop = _crop(rgb, all_cards[number].event, analysis)
                stills.crops[number][moment] = row, _jpeg(crop)
            if row == poster:
                stills.poster = _jpeg(overlay.draw(rgb, row) if opens_with_map(analysis) else rgb)
            if analysis.kept and row < _MAX_ILLUSTRATED:
                stills.kept.append(_jpeg(_scaled(overlay.draw(rgb, row), _CROP_SIDE)))
            monitor.report("drawing", row + 1, len(analysis.frames))
    return stills


def _crops_by_row(all_cards: list[Card]) -> dict[int, list[tuple[int, str]]]:
    wanted = defaultdict(list)
    for number, card in enumerate(all_cards[:_MAX_ILLUSTRATED]):
        if card.is_shown:
            rows = {"before": card.first - 1, "at": card.at, "after": card.last + 1}
            for moment, row in rows.items():
                wanted[row].append((number, moment))
    return wanted


def _crop(rgb: np.ndarray, event: Event, analysis: Analysis) -> np.ndarray:
    """The event's box with as much again round it, or the whole frame."""
    if event.box:
        x0, y0, x1, y1 = np.array(event.box) * rgb.shape[1] / analysis.report.input.width
        margin = np.sqrt((x1 - x0) * (y1 - y0)) / 2  # so a line of digits stays legible
        left, top = (max(0, round(edge - margin)) for edge in (x0, y0))
        rgb = rgb[top : round(y1 + margin) + 1, left : round(x1 + margin) + 1]
    return _scaled(rgb, _CROP_SIDE)


def _scaled(rgb: np.ndarray, long_side: int) -> np.ndarray:
    factor = long_side / max(rgb.shape[:2])
    if factor == 1:
        return rgb
    size = [max(1, round(side * factor)) for side in rgb.shape[1::-1]]
    return cv2.resize(rgb, size, interpolation=cv2.INTER_AREA if factor < 1 else cv2.INTER_CUBIC)


def _encode(suffix: str, rgb: np.ndarray, *options: int) -> bytes:
    return cv2.imencode(suffix, cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), options)[1].tobytes()


def _jpeg(rgb: np.ndarray, quality: int = _JPEG_QUALITY) -> str:
    return data_url("image/jpeg", _encode(".jpg", rgb, cv2.IMWRITE_JPEG_QUALITY, quality))
