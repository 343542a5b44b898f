"""Where B's sound lies in A's: its lag behind the picture, its drift and its pitch."""

from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np
from scipy.ndimage import maximum_filter1d, shift

from fzip.comparison.segments import Segment
from fzip.comparison.thumbnails import spread
from fzip.comparison.tracks import BANDS_PER_OCTAVE, HOPS_PER_SECOND, Track

REACH_HOPS = 30 * HOPS_PER_SECOND  # by which sound may have been shifted
FOUND_CORRELATION = 0.3  # over a chunk, which different sounds do not reach by chance
STEADY_ENERGY = 0.02  # of a steady tone's fingerprint; only its spectrum identifies it
_CHUNK_HOPS = 4 * HOPS_PER_SECOND  # that are sought in A at a time
_AS_GOOD_SHARE = 0.9  # of the best correlation, at which a lesser shift is preferred

_PROBE_HOPS = HOPS_PER_SECOND  # so brief that a drift of some percent hardly smears them
_PROBES = 12
_PITCH_PROBES = 4
_MIN_SLOPE_PROBES = 3
_SURE_CORRELATION = 0.5  # that the probes must reach at another pitch, or with a drift
_SAME_PITCH_CORRELATION = 0.8  # above it no other pitch is sought
_MIN_GAIN = 0.1  # of correlation, for which a change of pitch or a drift is believed
_MAX_DRIFT = 0.15  # seconds a second, where it is measured; 48 kHz taken for 44.1 is 0.09
_PITCHES = 2 ** (np.arange(-12, 13) / 24)  # six semitones each way, in halves
_MIN_PITCH = 0.45  # beyond this and the next, the bands lie outside what is read
_MAX_PITCH = 2.2


class Chunk(NamedTuple):
    """Some seconds of B that lie in one segment."""

    segment: Segment
    hops: np.ndarray

    def in_a(self, hops: np.ndarray, drift: float) -> np.ndarray:
        """The hops of A that are heard at these of B, if the sound starts in step."""
        line = self.segment
        return np.round(line.offset * HOPS_PER_SECOND + line.speed * (1 - drift) * hops).astype(int)


class Pitch(NamedTuple):
    factor: float = 1.0
    follows_speed: bool = False  # as when a tape runs faster

    def of(self, segment: Segment) -> float:
        if self.follows_speed and _MIN_PITCH < segment.speed < _MAX_PITCH:
            return round(segment.speed, 3)
        return self.factor


def bounds(segment: Segment) -> tuple[int, int]:
    """Its first hop, and the hop after its last."""
    start = float(segment.distances.b.times[segment.first])
    first = round(start * HOPS_PER_SECOND)
    return first, max(first + 1, round((start + segment.seconds) * HOPS_PER_SECOND))


def chunks_with_sound(
    a: Track, b: Track, segments: list[Segment], length: int = _CHUNK_HOPS
) -> Iterator[Chunk]:
    """Each segment in equal parts of at most `length` hops, less those with no sound stored."""
    for segment in segments:
        first, stop = bounds(segment)
        parts = 1 + (stop - first) // length
        size = (stop - first) / parts
        stored = b.hops[slice(*np.searchsorted(b.hops, (first, stop)))]
        if segment.speed > 0:
            origin = segment.offset * HOPS_PER_SECOND
            ends = np.searchsorted(a.hops, origin + segment.speed * np.array([first, stop]))
            stored = np.concatenate([stored, (a.hops[slice(*ends)] - origin) / segment.speed])
        for part in np.unique(((stored - first) // size).clip(0, parts - 1)).tolist():
            yield Chunk(segment, first + np.arange(round(part * size), round((part + 1) * size)))


def lag_scores(a: Track, b: Track, chunk: Chunk, drift: float, pitch: float = 1.0) -> np.ndarray:
    """The chunk's correlation with A at each lag from -REACH_HOPS to REACH_HOPS."""
    sought = b.fingerprint(chunk.hops)
    if pitch != 1:
        sought = shift(sought, (0, -BANDS_PER_OCTAVE * np.log2(pitch)), order=1)
    reach = np.arange(chunk.hops[0] - REACH_HOPS, chunk.hops[-1] + 1 + REACH_HOPS)
    around = a.fingerprint(chunk.in_a(reach, drift))
    shared = cv2.matchTemplate(around, sought, cv2.TM_CCORR)[:, 0]
    sums = np.concatenate([[0], np.cumsum(np.square(around).sum(1), dtype=float)])
    energy = sums[len(sought) :] - sums[: -len(sought)] + np.square(sought).sum()
    return (2 * shared / (energy + STEADY_ENERGY * sought.size))[::-1].astype(np.float32)


def best_lag(chunks: list[Chunk], scores: np.ndarray, slack: int) -> int:
    """Hops by which most of B's sound is late. Sound that repeats gets the least lag that fits."""
    lengths = np.array([len(each.hops) for each in chunks], np.float32)
    mean = lengths @ scores / lengths.sum()
    if scores[:, mean.argmax()].max() < FOUND_CORRELATION:
        return 0
    good = np.flatnonzero(mean >= min(mean.max(), _AS_GOOD_SHARE * mean.max()))
    start = max(0, int(good[np.abs(good - REACH_HOPS).argmin()]) - slack)
    return start + int(mean[start : start + 2 * slack + 1].argmax()) - REACH_HOPS


def find_pitch(a: Track, b: Track, segments: list[Segment]) -> Pitch:
    def fit(pitch: Pitch, probes: list[Chunk]) -> float:
        best = [lag_scores(a, b, each, 0.0, pitch.of(each.segment)).max() for each in probes]
        return float(np.mean(best)) if best else 0.0

    unchanged, with_speed = Pitch(), Pitch(follows_speed=True)
    retimed = _probes(a, b, [each for each in segments if with_speed.of(each) != 1], _PITCH_PROBES)
    if fit(with_speed, retimed) > fit(unchanged, retimed) + _MIN_GAIN:
        return with_speed
    probes = _probes(a, b, segments, _PITCH_PROBES)
    if (plain := fit(unchanged, probes)) >= _SAME_PITCH_CORRELATION:
        return unchanged
    fits = [fit(Pitch(factor), probes) for factor in _PITCHES]
    if max(fits) < max(plain + _MIN_GAIN, _SURE_CORRELATION):
        return unchanged
    return Pitch(float(_PITCHES[np.argmax(fits)]))


def find_drift(a: Track, b: Track, segments: list[Segment], slack: int) -> float:
    """Seconds by which B's sound falls behind its picture in each second."""
    probes = _probes(a, b, segments, _PROBES)
    if not probes:
        return 0.0

    def scores_at(drift: float) -> np.ndarray:
        return np.array([lag_scores(a, b, each, drift) for each in probes])

    def fit(scores: np.ndarray) -> float:
        return float(maximum_filter1d(scores, slack + 1).mean(0).max())

    in_step, candidates = scores_at(0.0), []
    if (speed := max(segments, key=len).speed) != 1 and speed > _MIN_PITCH:
        candidates.append(1 - 1 / speed)  # the picture was retimed, and the sound was left alone
    is_sure = in_step.max(1) >= FOUND_CORRELATION
    if is_sure.sum() >= _MIN_SLOPE_PROBES:
        from scipy.stats import siegelslopes  # slow to import, and `match` has no use for it

        middles = np.array([each.hops.mean() for each in probes])
        slope = float(siegelslopes(in_step.argmax(1)[is_sure], middles[is_sure])[0])
        if 0 < abs(slope) <= _MAX_DRIFT:
            candidates.append(slope)
    fits = {drift: fit(scores_at(drift)) for drift in candidates}
    needed = max(fit(in_step) + _MIN_GAIN, _SURE_CORRELATION)
    return max((drift for drift in fits if fits[drift] >= needed), key=fits.__getitem__, default=0)


def _probes(a: Track, b: Track, segments: list[Segment], count: int) -> list[Chunk]:
    """A few brief chunks, spread over those in which B has something to hear."""
    audible = b.hops[b.audible]

    def is_heard(chunk: Chunk) -> bool:
        first, stop = np.searchsorted(audible, chunk.hops[[0, -1]])
        return bool(stop - first >= _PROBE_HOPS / 4)

    heard = list(filter(is_heard, chunks_with_sound(a, b, segments, _PROBE_HOPS)))
    return [heard[k] for k in spread(len(heard), count)] if heard else []
