"""The cues of the fused score. Each maps a window to [T, G, G]: about 0 as a rule, higher if odd.

To add one, write a function, list it under a signature in SIGNATURES and run `fzip fit`.
"""

from collections.abc import Callable

from torch import Tensor

from fzip.signals.window import Window, relative, unpredicted

_PIXEL = 1 / 256  # in frame sizes, as flow is
_SCENE_MEMORY = 0.8  # seconds for which a place is compared with itself
_MOMENT = 0.1


def transport(w: Window) -> Tensor:
    """Tokens that keep being born."""
    return w.lasting(relative(w.log("novelty", 0.003)))


def sudden_birth(w: Window) -> Tensor:
    """Tokens that are born in this frame and not in those around it."""
    return _sudden(w, w.log("novelty", 0.003))


def sudden_residual(w: Window) -> Tensor:
    """Change that motion does not explain, in this frame and not in those around it."""
    return _sudden(w, w.log("flicker", 0.2))


def noise(w: Window) -> Tensor:
    """Fine detail that does not carry over from the frame before."""
    return w.lasting(relative(w.log("grain", 0.2) - w.log("fine", 0.3)))


def flow_curvature(w: Window) -> Tensor:
    """Motion that is ragged from place to place."""
    return w.lasting(relative(w.log("flow_bend", 0.05 * _PIXEL)))


def flow_jerk(w: Window) -> Tensor:
    """Motion that changes from frame to frame, beyond the camera's shake."""
    return w.lasting(_jerk(w))


def new_jerk(w: Window) -> Tensor:
    """Such motion in a part of the scene that is steady at other times."""
    return w.lasting(_above_its_usual(w, _jerk(w)))


def stillness(w: Window) -> Tensor:
    """Fast motion raises the other cues for innocent reasons. This takes that back."""
    return w.lasting(-relative((_length(w.measures["flow"]) + 0.1 * _PIXEL).log()))


def texture(w: Window) -> Tensor:
    """The paper's prior, two-sided: busier or smoother than the surroundings."""
    fine = w.log("fine", 0.3)
    return w.lasting(w.blur(fine - w.blur(fine, 5), 1.5)).abs()


def softness(w: Window) -> Tensor:
    """Less fine detail than this frame has elsewhere for the same coarse detail."""
    fine = w.log("fine", 0.3)
    return w.lasting(-unpredicted(fine, w.log("slope", 0.5), w.log("coarse", 1)))


def graininess(w: Window) -> Tensor:
    """More fine detail than that, as where grain was added to disguise a fill."""
    return -softness(w)


def detail_loss(w: Window) -> Tensor:
    """A place that is less sharp now than at other times, as under a moving fill."""
    return w.lasting(_above_its_usual(w, w.log("slope", 0.5) - w.log("fine", 0.3)))


def _jerk(w: Window) -> Tensor:
    change = w.measures["flow_change"]
    return relative((_length(change - w.blur(change, 6)) + 0.03 * _PIXEL).log())


def _above_its_usual(w: Window, maps: Tensor) -> Tensor:
    maps = relative(maps)
    return w.blur(maps - w.along_motion(maps, _SCENE_MEMORY), 1)


def _sudden(w: Window, maps: Tensor) -> Tensor:
    maps = w.blur(relative(maps), 0.7)
    return w.blur((maps - w.along_motion(maps, _MOMENT) - 0.4).clamp(min=0), 1)


def _length(vectors: Tensor) -> Tensor:
    return vectors[:, 0].hypot(vectors[:, 1])


# The ways in which a region gives itself away. They pull against each other: a pasted patch is
# sharp and a fill is soft. So each is weighed by itself, and the strongest leads.
SIGNATURES: dict[str, tuple[Callable[[Window], Tensor], ...]] = {
    "sudden": (sudden_birth, sudden_residual),
    "unsteady": (transport, noise, flow_curvature, flow_jerk, new_jerk, stillness),
    "filled": (transport, noise, flow_jerk, stillness, texture, softness, detail_loss),
    "grainy": (noise, flow_curvature, graininess),
}
CUES = {cue.__name__: cue for cues in SIGNATURES.values() for cue in cues}
