"""The cues of the fused score. Each maps a window to [T, G, G]: about 0 as a rule, higher if odd.

To add one, write a function, list it in CUES and run `fzip fit`.
"""

from collections.abc import Callable

from torch import Tensor

from fzip.scoring.window import Window, relative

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


def residual(w: Window) -> Tensor:
    """Change that motion does not explain, more than the local texture would excuse."""
    return w.lasting(relative(w.log("flicker", 0.2) - w.log("slope", 2)))


def noise(w: Window) -> Tensor:
    """Fine detail that does not carry over from the frame before."""
    return w.lasting(relative(w.log("grain", 0.2) - w.log("fine", 0.3)))


def flow_curvature(w: Window) -> Tensor:
    """Motion that is ragged from place to place."""
    return w.lasting(relative(w.log("flow_bend", 0.05 * _PIXEL)))


def flow_jerk(w: Window) -> Tensor:
    """Motion that changes from frame to frame, beyond the camera's shake."""
    change = w.measures["flow_change"]
    return w.lasting(relative((_length(change - w.blur(change, 6)) + 0.03 * _PIXEL).log()))


def stillness(w: Window) -> Tensor:
    """Fast motion raises the other cues for innocent reasons. This takes that back."""
    return w.lasting(-relative((_length(w.measures["flow"]) + 0.1 * _PIXEL).log()))


def texture(w: Window) -> Tensor:
    """The paper's prior, two-sided: busier or smoother than the surroundings."""
    fine = w.log("fine", 0.3)
    return w.lasting(w.blur(fine - w.blur(fine, 5), 1.5).abs())


def softness(w: Window) -> Tensor:
    """Coarse detail without the fine detail that should go with it."""
    return w.lasting(relative(w.log("coarse", 1) - w.log("fine", 0.3)))


def detail_loss(w: Window) -> Tensor:
    """A place that is less sharp now than at other times, as under a moving fill."""
    return w.lasting(_below_its_usual(w, w.log("fine", 0.3) - w.log("slope", 0.5)).clamp(min=0))


def detail_change(w: Window) -> Tensor:
    """A place whose balance of fine and coarse detail differs from other times, either way."""
    change = _below_its_usual(w, w.log("fine", 0.3) - w.log("coarse", 1))
    return w.lasting(relative((change.abs() + 0.05).log()))


def _below_its_usual(w: Window, maps: Tensor) -> Tensor:
    maps = relative(maps)
    return w.blur(w.along_motion(maps, _SCENE_MEMORY) - maps, 1)


def _sudden(w: Window, maps: Tensor) -> Tensor:
    maps = w.blur(relative(maps), 0.7)
    return w.blur((maps - w.along_motion(maps, _MOMENT) - 0.4).clamp(min=0), 1)


def _length(vectors: Tensor) -> Tensor:
    return vectors[:, 0].hypot(vectors[:, 1])


CUES: dict[str, Callable[[Window], Tensor]] = {
    cue.__name__: cue
    for cue in (
        transport,
        sudden_birth,
        sudden_residual,
        residual,
        noise,
        flow_curvature,
        flow_jerk,
        stillness,
        texture,
        softness,
        detail_loss,
        detail_change,
    )
}
