"""Forgeries of the timeline. Each keeps the clip's length, so length gives nothing away."""

import numpy as np

from fzip.evaluation.scene import LENGTH, SPARE, Edit, Edited, Scene, random_moment

_FREEZE, _LOOP, _REVERSAL = 8, 10, 12


def deleted(scene: Scene, rng: np.random.Generator) -> Edited:
    at = random_moment(rng)
    return Edited(scene.footage[:at] + scene.footage[at + SPARE :], at, at)


def inserted(scene: Scene, rng: np.random.Generator) -> Edited:
    at = random_moment(rng)
    return Edited([*scene.frames[:at], scene.donor[at], *scene.frames[at:-1]], at, at)


def frozen(scene: Scene, rng: np.random.Generator) -> Edited:
    """The held frame either covers the frames after it or delays them."""
    at = random_moment(rng)
    resume = at + _FREEZE * int(rng.integers(2))
    frames = scene.frames[:at] + [scene.frames[at - 1]] * _FREEZE + scene.frames[resume:]
    return Edited(frames[:LENGTH], at, at + _FREEZE - 1)


def looped(scene: Scene, rng: np.random.Generator) -> Edited:
    at = random_moment(rng)
    return Edited((scene.frames[:at] + scene.frames[at - _LOOP :])[:LENGTH], at, at + _LOOP - 1)


def reversed_(scene: Scene, rng: np.random.Generator) -> Edited:
    at, frames = random_moment(rng), scene.frames
    frames[at : at + _REVERSAL] = frames[at : at + _REVERSAL][::-1]
    return Edited(frames, at, at + _REVERSAL - 1)


TIMELINE_EDITS: dict[str, Edit] = {
    "deleted": deleted,
    "inserted": inserted,
    "frozen": frozen,
    "looped": looped,
    "reversed": reversed_,
}
