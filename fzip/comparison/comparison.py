"""Compare two files, from reading them to the list of differences."""

from dataclasses import dataclass, field, replace
from pathlib import Path

import numpy as np

from fzip.common.progress import Monitor
from fzip.common.text import count, timecode
from fzip.comparison.edits import find_edits, overall_speed
from fzip.comparison.match import Match, match
from fzip.comparison.placement import Placement
from fzip.comparison.reel import Reel
from fzip.comparison.regions import Region, Residual
from fzip.comparison.register import register
from fzip.comparison.result import Difference, Transform
from fzip.comparison.transform import describe
from fzip.config import Config
from fzip.media.reader import Video

_THROUGHOUT = 0.8  # of the matched frames
_UNRELATED = "The two are unrelated: no picture of one was found in the other."
_OTHER_TIME = (
    "The two look like the same place, but what happens in them does not match, "
    "so neither is taken for a copy of the other. A copy from which all that moves was erased "
    "would look the same."
)
_STILL_SCENE = (
    "The two show the same still scene. Too little moves to tell a copy from another recording, "
    "or which frames correspond, so no edit in time is listed."
)
_ONE_PICTURE = "One picture cannot tell a changed copy from another shot of the same place."
_AMBIGUOUS = "In places too little moves to be sure which frames correspond."


@dataclass(frozen=True)
class Comparison:
    a: Reel
    b: Reel
    summary: str
    related: bool = False
    identical: bool = False  # byte for byte
    ambiguous: bool = False
    transform: Transform | None = None
    differences: list[Difference] = field(default_factory=list)
    # [n, 2] each matched frame of B, after the frame of A that it shows.
    pairs: np.ndarray = field(default_factory=lambda: np.empty((0, 2), int))
    to_a: np.ndarray = field(default_factory=lambda: np.eye(3))  # from B's frame, in fractions

    @property
    def warnings(self) -> list[str]:
        found = []
        for name, reel in (("A", self.a), ("B", self.b)):
            if reel.truncated:
                found.append(f"{name} is truncated after {timecode(reel.times[-1])}.")
            if damaged := int(reel.damaged.sum()):
                found.append(
                    f"Damage affects {count(damaged, 'frame')} of {name}, "
                    "where no difference is reported."
                )
            if (info := reel.video.info).streams > 1:
                found.append(
                    f"{name} has {info.streams} video streams; stream {info.stream} was read. "
                    "Choose another with --stream."
                )
        return found

    @property
    def status(self) -> str:
        broken = any(reel.truncated or reel.damaged.any() for reel in (self.a, self.b))
        return "partial" if broken else "ok"


def compare_files(first: Path, second: Path, config: Config, monitor: Monitor) -> Comparison:
    """They are opened as `score` opens them, so both refuse an input in the same words."""
    options = config.model_dump(include={"stream", "sequence", "max_pixels", "max_length"})
    videos = [Video(path, **options) for path in (first, second)]  # before a long A is read
    identical = videos[0].sha256 == videos[1].sha256
    a = _read(videos[0], "reading A", monitor)
    if identical:
        return _identical(a, a.renamed(videos[1]))
    return _compare(a, _read(videos[1], "reading B", monitor), monitor)


def _compare(a: Reel, b: Reel, monitor: Monitor) -> Comparison:
    monitor.report("aligning", 0, None)
    if (placement := register(a, b)) is None:
        return Comparison(a, b, _UNRELATED)
    if (found := match(placement)) is None:
        return Comparison(a, b, _OTHER_TIME)
    pairs = found.pairs()
    residual = Residual(found.placement, pairs)
    regions = residual.regions(lambda done: monitor.report("comparing", done, len(pairs)))
    if found.basis in {"scene", "slight motion"} and any(
        each.last - each.first + 1 > _THROUGHOUT * len(pairs) for each in regions
    ):
        return Comparison(a, b, _OTHER_TIME, ambiguous=True)  # they never agree

    differences = [_changed(region, pairs, b) for region in regions]
    if found.basis != "scene":
        differences += [
            replace(edit, ambiguous=True) if found.basis != "motion" and found.ambiguous else edit
            for edit in find_edits(found.stretches)
        ]
    differences.sort(key=lambda each: (each.at, each.a or (0, 0)))
    ambiguous = found.ambiguous or any(each.ambiguous for each in differences)
    return Comparison(
        a,
        b,
        _summary(found, differences, ambiguous),
        related=True,
        ambiguous=ambiguous,
        transform=describe(found.placement, residual, overall_speed(found.stretches)),
        differences=differences,
        to_a=found.placement.matrix,
        pairs=pairs,
    )


def _read(video: Video, stage: str, monitor: Monitor) -> Reel:
    return Reel(video, lambda done: monitor.report(stage, done, video.info.frames_declared))


def _identical(a: Reel, b: Reel) -> Comparison:
    placement, pairs = Placement(a, b, np.eye(3)), np.repeat(np.arange(len(a))[:, None], 2, axis=1)
    return Comparison(
        a,
        b,
        "The two files are identical, byte for byte.",
        related=True,
        identical=True,
        transform=describe(placement, Residual(placement, pairs), 1.0),
        pairs=pairs,
    )


def _changed(region: Region, pairs: np.ndarray, b: Reel) -> Difference:
    in_a, in_b = pairs[region.first : region.last + 1].T.tolist()
    lasting = f" for {count(in_b[-1] - in_b[0] + 1, 'frame')}" * (len(b) > 1)
    return Difference(
        "changed",
        (min(in_a), max(in_a)),
        (in_b[0], in_b[-1]),
        in_b[0],
        f"A region of B differs from A{lasting}.",
        region.box.in_pixels(b.video.info.width, b.video.info.height),
    )


def _summary(found: Match, differences: list[Difference], ambiguous: bool) -> str:
    a, b = found.placement.a, found.placement.b
    if found.basis == "scene":
        gained = b.duration - a.duration
        unequal = abs(gained) > 2 * max(a.period, b.period)
        length = f" B is {abs(gained):.2f} s {'longer' if gained > 0 else 'shorter'}."
        return _STILL_SCENE + length * unequal
    what = "picture" if found.basis == "picture" else "footage"
    listed = count(len(differences), "difference") if differences else "no difference found"
    sentences = [f"The two show the same {what}, with {listed} beyond the transform."]
    if found.basis == "picture" and len(a) != len(b):
        i, j = found.pairs()[0]
        sentences.append(f"B is frame {i} of A." if len(b) == 1 else f"A is frame {j} of B.")
    if found.basis == "picture" and any(each.kind == "changed" for each in differences):
        sentences.append(_ONE_PICTURE)
    return " ".join(sentences + [_AMBIGUOUS] * ambiguous)
