"""Everyday changes that more than one examiner can meet. None is suspicious."""

from fzip.examiners.base import Kind, Nature

FLASH = Kind(
    "flash",
    "The light or the colour changes but the content does not, as with a flash or a lamp",
    nature=Nature.FLICKER,
    explains=frozenset({Nature.UNREST}),
    joins=2,
)
CAPTION_OR_LOGO = Kind(
    "caption_or_logo",
    "Text or a flat graphic comes, goes or scrolls, as captions, tickers and logos do",
    joins=5,
)
FRAME_RATE_CONVERSION = Kind(
    "frame_rate_conversion",
    "Frames repeat or are skipped again and again, as after a change of frame rate",
    joins=60,
)
