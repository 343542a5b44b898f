"""Put times, and text that came from users, into words that are safe to show."""

import unicodedata

_DIRECTION_OVERRIDES = frozenset("\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069")


def timecode(seconds: float) -> str:
    minutes, hundredths = divmod(round(seconds * 100), 6000)
    hours, minutes = divmod(minutes, 60)
    return (f"{hours}:{minutes:02d}" if hours else f"{minutes}") + f":{hundredths / 100:05.2f}"


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + "s" * (number != 1)


def listed(items: list[str]) -> str:
    """As in "a, b and c"."""
    return " and ".join(filter(None, [", ".join(items[:-1]), *items[-1:]]))


def some(items: list[str], most: int = 8) -> str:
    """The first few, and how many more there are."""
    rest = len(items) - most
    return listed(items[:most] + [f"{rest} more"] * (rest > 0))


def printable(text: str, keep: str = "") -> str:
    """Control characters, and bytes of a file name that are not UTF-8, as visible escapes."""

    def unsafe(char: str) -> bool:
        return unicodedata.category(char) in {"Cc", "Cs"} or char in _DIRECTION_OVERRIDES

    return "".join(ascii(c)[1:-1] if c not in keep and unsafe(c) else c for c in text)
