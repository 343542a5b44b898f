"""What two seconds cost late in a long file, against two early ones."""

from functools import partial

import fzip
from benchmarks.material import reel
from benchmarks.timing import side_by_side

_FPS, _RANGE_SECONDS = 30, 2  # the rate of a reel, and the length of a range


def late_range(seconds: int = 600, rounds: int = 3) -> dict[str, float]:
    """Median seconds for `fzip.score` of each range, and their ratio. It should be at most 2."""
    clip = reel(640, 360, seconds * _FPS)
    starts = {"early": 0, "late": seconds - 2 * _RANGE_SECONDS}
    jobs = {
        name: partial(fzip.score, clip, start=start, end=start + _RANGE_SECONDS)
        for name, start in starts.items()
    }
    jobs["early"]()  # loads the weights
    spent = side_by_side(dict(jobs), rounds)
    return spent | {"ratio": spent["late"] / spent["early"]}
