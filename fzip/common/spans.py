"""Lists of frame numbers, as in `12,36-40`."""

import re
from collections.abc import Iterable


def parse_spans(text: str) -> list[range]:
    """`12,36-40` as rising ranges that do not touch."""
    bounds = []
    for part in text.split(","):
        match = re.fullmatch(r"\s*(\d+)\s*(?:-\s*(\d+)\s*)?", part)
        if not match or int(match[2] or match[1]) < int(match[1]):
            raise ValueError("(--frames) should be frame numbers and rising ranges, as in 12,36-40")
        bounds.append((int(match[1]), int(match[2] or match[1]) + 1))
    spans: list[range] = []
    for start, stop in sorted(bounds):
        joined = spans.pop() if spans and start <= spans[-1].stop else range(start, stop)
        spans.append(range(joined.start, max(joined.stop, stop)))
    return spans


def spell_spans(value: object) -> str:
    """Text, a number or numbers, in one spelling, so that equal choices name one result."""
    if isinstance(value, Iterable) and not isinstance(value, str):
        value = ",".join(str(n.item() if hasattr(n, "item") else n) for n in value)
    spans = parse_spans(str(value))
    return ",".join(f"{s.start}-{s.stop - 1}" if s[1:] else str(s.start) for s in spans)
