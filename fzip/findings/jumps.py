"""Steps that are far larger than their neighbours: cuts, flashes, and missing or foreign frames."""

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from fzip.findings.events import Candidate
from fzip.findings.evidence import Evidence, correlation, rms

_POWERS = {
    "picture_change": 0.3,
    "unexplained_change": 0.3,
    "transport": 0.15,
    "motion_break": 0.25,
}
_MIN_RATIO = 1.5
_FLOW_NOISE = 4e-4  # in frame sizes
_MIN_STEP = 1.5  # grey levels; a smaller step on a key frame is the codec refreshing its detail
_MAX_INTERRUPTION = 0.5  # seconds; anything longer is a shot of its own
_MAX_REVERSAL = 10.0
_RECURRENCE = 1.5
_NEW_COLOURS = 15.0  # grey levels between two frames' sorted colours
_CLEAR_STEP, _RIVALS = 4.0, 7  # grey levels; frames on each side


def find_jumps(evidence: Evidence) -> Iterator[Candidate]:
    spikes = list(_spikes(evidence))
    times = evidence.time[[spike.start for spike in spikes]]
    claimed = -1
    for number, spike in enumerate(spikes):
        if spike.start <= claimed:
            continue
        later = spikes[number + 1 : times.searchsorted(times[number] + _MAX_REVERSAL)]
        if found := _interruption(evidence, spike) or _reversal(evidence, spike, later):
            claimed = found.end + 1
            yield found
        else:
            first, last = times.searchsorted(times[number] + np.array([-1, 1]) * _RECURRENCE)
            yield _single(evidence, spike, spikes[first:last])


def _spikes(evidence: Evidence) -> Iterator[Candidate]:
    """Each new picture's step, against the usual step on its livelier side, by four measures."""
    rows = evidence.fresh
    if len(rows) < 4:
        return
    ratios = {
        "picture_change": _over_neighbours(evidence.step[rows] + 0.3),
        "unexplained_change": _over_neighbours(evidence.unexplained[rows] + 0.3),
        "transport": _over_neighbours(evidence.transported[rows] + 0.002),
        "motion_break": _motion_breaks(evidence, rows),
    }
    value = np.prod([ratios[name] ** power for name, power in _POWERS.items()], axis=0)
    for i in np.flatnonzero(value >= _MIN_RATIO):
        row, cues = int(rows[i]), {name: float(ratio[i]) for name, ratio in ratios.items()}
        yield Candidate("frames_missing", row, row, float(value[i]), cues=cues)


def _motion_breaks(evidence: Evidence, rows: np.ndarray) -> np.ndarray:
    """How far each step's flow is from both neighbours', over how far those are from each other.

    A sudden real movement speeds up and slows down, so it resembles one of its neighbours.
    """
    ratios = np.ones(len(rows))
    for i in range(1, len(rows) - 1):
        before, own, after = (evidence.flow[int(row)] for row in rows[i - 1 : i + 2])
        a, b, usual = np.hypot(*np.stack([own - before, own - after, after - before], 1)).mean(
            (1, 2)
        )
        ratios[i] = min(a, b) / (usual + _FLOW_NOISE)
    return ratios.clip(1, 8)


def _over_neighbours(series: np.ndarray, reach: int = 3) -> np.ndarray:
    padded = np.pad(series, reach, mode="reflect")
    usual = np.median(np.lib.stride_tricks.sliding_window_view(padded, reach), axis=1)
    return np.asarray(series / np.maximum(usual[: len(series)], usual[reach + 1 :]))


def _single(evidence: Evidence, spike: Candidate, nearby: list[Candidate]) -> Candidate:
    row = spike.start
    pair = evidence.thumbnail[row - 1 : row + 1][..., *evidence.inside_bars(row)]
    if _is_matched_cut(pair):
        return replace(spike, kind="scene_cut")
    if _only_brightness(evidence, row - 1, row):
        return replace(spike, kind="flash")
    if _is_cut(pair):
        return replace(spike, kind="scene_cut")
    if evidence.key[row] and not evidence.key[row - 1] and evidence.step[row] < _MIN_STEP:
        return replace(spike, kind="key_frame_pulse")
    if sum(other.value > 0.7 * spike.value for other in nearby) >= 4:
        return replace(spike, kind="frame_rate_conversion")
    # A step that is barely visible, or that two others close by rival, shows little.
    step = evidence.step[row]
    rivals = np.sort(evidence.step[max(0, row - _RIVALS) : row + _RIVALS + 1])[-3]
    value = min(spike.value * min(1, step / _CLEAR_STEP) ** 0.5, 1.6 * step / (rivals + 0.1))
    return _with_container(evidence, replace(spike, value=float(value)))


def _with_container(evidence: Evidence, jump: Candidate) -> Candidate:
    """At a variable rate, a long wait excuses a long step. At a steady one, it confirms a loss."""
    waited = float(evidence.elapsed[jump.start])
    if not evidence.steady_rate:
        return replace(jump, value=jump.value / max(1.0, waited))
    signs = {
        "frames_skipped": round(waited) - 1.0,
        "gop_break": float(evidence.gop_break[jump.start]),
    }
    return replace(jump, cues=jump.cues | {name: sign for name, sign in signs.items() if sign > 0})


def _interruption(evidence: Evidence, spike: Candidate) -> Candidate | None:
    """Frames after which the scene carries on from where it was."""
    row = spike.start
    for back in range(row + 1, min(len(evidence), row + evidence.frames_in(_MAX_INTERRUPTION) + 1)):
        away = min(evidence.step[row], evidence.step[back])
        if away > 0.4 * evidence.step[row] and evidence.distance(row - 1, back) < 0.6 * away:
            inside = range(row, back)
            lit = all(
                _only_brightness(evidence, row - 1, t) or _is_blank(evidence, t) for t in inside
            )
            return replace(spike, kind="flash" if lit else "frames_foreign", end=back - 1)
    return None


def _reversal(evidence: Evidence, spike: Candidate, later: list[Candidate]) -> Candidate | None:
    first = spike.start
    for after in (other.start for other in later if other.start > first + 2):
        rejoined = max(evidence.distance(first - 1, after - 1), evidence.distance(first, after))
        if rejoined < 0.6 * min(evidence.step[first], evidence.step[after]):
            return replace(spike, kind="frames_reversed", end=after - 1)
    return None


def _is_blank(evidence: Evidence, row: int) -> bool:
    """Burnt out by a flash."""
    return bool(evidence.brightness[row] > 220 and evidence.contrast[row] < 25)


def _only_brightness(evidence: Evidence, a: int, b: int) -> bool:
    """Whether one tone curve, applied to frame a, accounts for most of its difference from b."""
    before, after = evidence.thumbnail[a].reshape(3, -1), evidence.thumbnail[b].reshape(3, -1)
    if abs(before.mean() - after.mean()) < 2 or correlation(before, after) < 0.5:
        return False
    left = []
    for x, y in zip(before, after, strict=True):
        powers = np.vander(x / 255, 4)
        left.append(y - powers @ np.linalg.lstsq(powers, y)[0])
    return bool(np.sqrt(np.square(left).mean()) < 0.5 * evidence.distance(a, b))


def _is_cut(pair: np.ndarray) -> bool:
    """Too little of the layout survives to call it the same shot, short of matching features."""
    before, after = pair.mean(1)
    lit = np.maximum(before, after) > 8  # darkness is the same in every shot
    if rms(np.diff(pair, axis=0))[0] < 12 or not lit.any():
        return False
    return _mostly_changed(pair[..., lit]) and correlation(before[lit], after[lit]) < 0.7


def _is_matched_cut(pair: np.ndarray) -> bool:
    """Two shots can share a layout, such as sky over land, but not their detail and colours too."""
    details = (grey - cv2.blur(grey, (3, 3)) for grey in pair.mean(1))
    colours = np.sort(pair.reshape(2, 3, -1))
    recoloured = rms(np.diff(colours, axis=0))[0] > _NEW_COLOURS
    return bool(recoloured and _mostly_changed(pair) and correlation(*details) < 0.25)


def _mostly_changed(pair: np.ndarray) -> bool:
    """`pair` [2, 3, ...] holds the cells' colours before and after a step."""
    unchanged = np.abs(pair[1] - pair[0]).mean(0) < 5
    return bool(unchanged.mean() < 0.4)
