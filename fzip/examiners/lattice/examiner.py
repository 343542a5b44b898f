"""Hold the pattern of a few stretches against those of generated files, by a fitted rule."""

import math

from fzip.examiners.base import Examiner, Finding, Kind, Opinion, Threshold
from fzip.examiners.lattice.pattern import FRAMES, Pattern, measure_pattern
from fzip.features.video import Feature, VideoFeatures
from fzip.models.rules import linear_rule_value

DECODER_PATTERN = Kind(
    "decoder_pattern",
    "A faint pattern repeats every few pixels and frames, as a generator's decoder leaves it",
    "AI upscaling or enhancement of real footage, a game or a fixed camera's compression",
    Threshold("lattice", floor=1.1, growth=0),
    joins=1,
    question="generated",
    caution="AI upscaling and enhancement leave the same pattern in real footage.",
)
MIN_FRAMES = 8  # two turns of the pattern in time
MIN_SIDE_PIXELS = 128
SECONDS_PER_STRETCH = 60.0  # a clip pays for one stretch, and one more for each of these


class Lattice(Examiner):
    """Resizing destroys the pattern, so its absence is no evidence."""

    name = "lattice"
    version = 1
    looks_for = "the pattern of a generator's decoder"
    kinds = (DECODER_PATTERN,)
    needs = Feature.SEQUENCE | Feature.SAMPLES

    def examine(self, features: VideoFeatures) -> Opinion:
        if min(features.video.info.width, features.video.info.height) < MIN_SIDE_PIXELS:
            return Opinion(skipped=f"the picture is under {MIN_SIDE_PIXELS} pixels a side")
        if not (patterns := patterns_of(features)):
            return Opinion(skipped=f"no shot has {MIN_FRAMES} frames")
        values = {shot: linear_rule_value(self.name, p.features()) for shot, p in patterns.items()}
        strongest = max(values, key=values.__getitem__)
        return Opinion(
            findings=[Finding(DECODER_PATTERN, shot[0], shot[-1], v) for shot, v in values.items()],
            score=values[strongest],
            figure=patterns[strongest].picture(),
        )


def patterns_of(features: VideoFeatures) -> dict[range, Pattern]:
    """Of the start of the longest shots. Of those that are long enough, the first costs least."""
    shots = [shot for shot in features.samples.shots if len(shot) > MIN_FRAMES]
    shots.sort(key=lambda shot: -min(len(shot), FRAMES + 1))
    patterns = {}
    for shot in shots[: math.ceil(features.seconds / SECONDS_PER_STRETCH)]:
        # A shot's first frame is left out: generators encode it by itself, and so do codecs.
        indices = features.frames["index"][shot[1 : FRAMES + 1]].tolist()
        patterns[shot] = measure_pattern(features.video.select(indices))
    return patterns
