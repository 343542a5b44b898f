"""One cause gives one event."""

from collections import defaultdict
from dataclasses import replace

from fzip.common.geometry import Box
from fzip.examiners.base import Finding, Kind, Nature
from fzip.examiners.stream import DECODER_DAMAGE


def resolve(findings: list[Finding]) -> list[Finding]:
    """Drop those that another accounts for, and join those that are one long event."""
    explained: defaultdict[Nature, set[int]] = defaultdict(set)
    damaged: set[int] = set()
    for cause in findings:
        if cause.kind == DECODER_DAMAGE:
            damaged.update(range(cause.start - 1, cause.end + 2))
        for nature in cause.kind.explains:
            explained[nature].update(range(cause.start, cause.end + 2))
    kept: list[Finding] = []
    latest: dict[Kind, int] = {}
    for found in sorted(findings, key=lambda found: found.start):
        kind = found.kind
        touched = not damaged.isdisjoint(range(found.start, found.end + 1))
        if found.start in explained[kind.nature] or (touched and kind != DECODER_DAMAGE):
            continue
        last = kept[latest[kind]] if kind in latest else None
        if last and found.start <= last.end + kind.joins and _overlap(last.box, found.box):
            strongest = max(last, found, key=lambda either: either.value)
            kept[latest[kind]] = replace(strongest, start=last.start, end=max(last.end, found.end))
        else:
            latest[kind] = len(kept)
            kept.append(found)
    return kept


def _overlap(a: Box | None, b: Box | None) -> bool:
    return a is b if a is None or b is None else a.shared_area(b) > 0
