"""What about the footage itself makes a result inconclusive."""

import numpy as np

from fzip.exhibit.exhibit import Exhibit

_MIN_SECONDS, _MIN_FRAMES = 0.99, 8
_MIN_SIDE = 120  # pixels
_MIN_BRIGHTNESS, _MIN_CONTRAST = 16.0, 3.0  # grey levels
_MIN_BITS_PER_PIXEL = 0.0125  # of a frame of _USUAL_PIXELS
_USUAL_PIXELS, _SIZE_POWER = 640 * 360, 0.25  # larger frames need fewer bits a pixel
_STILL = 0.03  # grey levels between two frames
_MAX_DAMAGED = 0.5  # of the frames


def footage_limits(exhibit: Exhibit) -> list[str]:
    limits, sampler, motion = [], exhibit.sampler, exhibit.measured
    if sampler.duration < _MIN_SECONDS or sampler.coverage.frames < _MIN_FRAMES:
        limits.append("it is too short")
    if min(exhibit.size) < _MIN_SIDE:
        limits.append("the picture is too small")
    if motion and np.median(motion.brightness) < _MIN_BRIGHTNESS:
        limits.append("the picture is too dark")
    elif motion and np.median(motion.contrast) < _MIN_CONTRAST:
        limits.append("the picture is nearly blank")
    if _is_starved(exhibit):
        limits.append("it is too heavily compressed")
    if exhibit.clock["damaged"].mean() > _MAX_DAMAGED:
        limits.append("most of it is damaged")
    return limits


def _is_starved(exhibit: Exhibit) -> bool:
    info = exhibit.video.info
    if not info.bit_rate or exhibit.sampler.coverage.frames < 2:
        return False
    pixels = info.width * info.height
    # Frames that repeat need no bits, so a slide show is not starved for having few.
    drawn = np.mean(exhibit.measured.step > _STILL) if exhibit.measured else 1.0
    bits = (
        info.bit_rate
        / info.fps
        / max(drawn, 1 / len(exhibit))
        / pixels
        * (pixels / _USUAL_PIXELS) ** _SIZE_POWER
    )
    return bool(bits < _MIN_BITS_PER_PIXEL)
