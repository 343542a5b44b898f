"""The margins that a container tells a player to hide: a clean aperture, or Matroska's crop."""

import re
import threading

import av.logging
from av.container import InputContainer
from av.video.stream import VideoStream

Margins = tuple[int, int, int, int]  # pixels at the left, right, top and bottom

_CAN_CROP = ("mov,", "matroska,")
_CROPPING = re.compile(r"^ +Frame [Cc]ropping: (\d+)/(\d+)/(\d+)/(\d+)$", re.MULTILINE)
_LOG_LEVEL = threading.Lock()  # it is one setting for the whole process


def hidden_margins(container: InputContainer, stream: VideoStream) -> Margins:
    """FFmpeg reads them, but PyAV hands them over only in the summary that FFmpeg logs."""
    if not container.format.name.startswith(_CAN_CROP):
        return 0, 0, 0, 0
    with _LOG_LEVEL:
        level = av.logging.get_level()
        av.logging.set_level(av.logging.INFO)
        try:
            summary = container.dumps_format()
        finally:
            av.logging.set_level(level)
    for section in re.split(r"\n +Stream #0:", summary)[1:]:
        if re.match(rf"{stream.index}\b", section) and (found := _CROPPING.search(section)):
            left, right, top, bottom = map(int, found.groups())
            return left, right, top, bottom
    return 0, 0, 0, 0
