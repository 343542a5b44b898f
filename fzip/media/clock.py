"""Turn a stream's timestamps into strictly rising seconds from its first frame."""

from collections.abc import Iterable

import numpy as np

DEFAULT_FPS = 25.0  # what FFmpeg assumes for a stream without timing
_MAX_PLAUSIBLE_FPS = 960.0  # the fastest phone slow motion; above it the "rate" is a time base
_RESTART_SECONDS = 0.5  # a step back this long is a new segment, not a repeated stamp
_PAUSE_GAPS = 1.75  # a gap this many times the usual one is a pause or a dropped frame, not jitter


def is_plausible(fps: float) -> bool:
    return 0 < fps <= _MAX_PLAUSIBLE_FPS


def measure_rate(stamps: Iterable[float | None]) -> float | None:
    """Frames a second between the pauses, or None if the stamps do not tell."""
    gaps = np.diff(np.unique([stamp for stamp in stamps if stamp is not None]))
    if not len(gaps):
        return None
    return round(float(1 / gaps[gaps < _PAUSE_GAPS * np.median(gaps)].mean()), 3)


class Clock:
    def __init__(self, declared_fps: float | None) -> None:
        self.fps = declared_fps if declared_fps and is_plausible(declared_fps) else DEFAULT_FPS
        self.guessed = 0
        self._origin: float | None = None
        self._stamp: float | None = None
        self._time: float | None = None

    def time(self, stamp: float | None) -> float:
        expected = 0.0 if self._time is None else self._time + 1 / self.fps
        if stamp is not None:
            restarted = self._stamp is not None and stamp < self._stamp - _RESTART_SECONDS
            if self._origin is None or restarted:
                self._origin = stamp - expected
            self._stamp = stamp
        time = None if stamp is None or self._origin is None else stamp - self._origin
        if time is None or (self._time is not None and time <= self._time + 1e-6):
            time = expected
            self.guessed += 1
        self._time = time
        return round(time, 9)
