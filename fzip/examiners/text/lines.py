"""Read the text in a few frames of a clip. Clocks, watermarks and leads all start from this."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from fzip.common.geometry import WHOLE_FRAME, Box
from fzip.examiners.text.layout import length, line_boxes
from fzip.features.frame_cache import FrameCache
from fzip.media.reader import Frame
from fzip.models import ocr

SEARCH_PIXELS = 640 * 352  # of each frame, which takes about 0.1 s
MAX_SEARCH_PIXELS = 2 * SEARCH_PIXELS
# The first frame is searched no smaller, so that a 1080p clip's smallest lettering is found once.
MIN_FIRST_SCALE = 0.45
# Line heights of text that are read in a clip. Each takes about 5 ms.
READING_BUDGET = 240.0

MIN_CONFIDENCE = 0.6
SURE_CONFIDENCE = 0.95  # a line that reads this well as it stands is not turned
MIN_TURNED_CONFIDENCE = 0.9
MIN_TURNED_ADVANTAGE = 0.05  # in confidence, over the line as it stands
MIN_TURNED_CHARACTERS = 3

MIN_SAME_PLACE_IOU = 0.7
MAX_UNCHANGED_LEVELS = 16  # grey levels by which any pixel of unchanged lettering differs


class Orientation(Enum):
    """How a line lies in the picture."""

    UPRIGHT = auto()
    MIRRORED = auto()
    UPSIDE_DOWN = auto()
    RUNS_UP = auto()
    RUNS_DOWN = auto()

    def restore(self, picture: np.ndarray) -> np.ndarray:
        """Turn a picture so that such a line in it reads from left to right."""
        match self:
            case Orientation.UPRIGHT:
                return picture
            case Orientation.MIRRORED:
                return picture[:, ::-1]
            case Orientation.UPSIDE_DOWN:
                return picture[::-1, ::-1]
            case Orientation.RUNS_UP:
                return np.rot90(picture, -1)
            case Orientation.RUNS_DOWN:
                return np.rot90(picture)


@dataclass(frozen=True, eq=False)
class TextLine:
    """One line of text in one frame."""

    characters: ocr.Characters
    orientation: Orientation
    box: Box  # in the whole frame
    index: int  # of the frame
    time: float
    frame: np.ndarray = field(repr=False)  # RGB

    @property
    def text(self) -> str:
        return self.characters.text.strip()

    @property
    def confidence(self) -> float:
        return self.characters.confidence

    def part(self, start: float, end: float) -> Box:
        """The box between two of its characters' `positions`, which may lie beyond its ends."""
        if self.orientation not in (Orientation.UPRIGHT, Orientation.RUNS_DOWN):
            start, end = 1 - end, 1 - start
        left, top, right, bottom = self.box
        if self.orientation in (Orientation.RUNS_UP, Orientation.RUNS_DOWN):
            top, bottom = top + start * (bottom - top), top + end * (bottom - top)
        else:
            left, right = left + start * (right - left), left + end * (right - left)
        return Box(max(0, left), max(0, top), min(1, right), min(1, bottom))


_passes: WeakKeyDictionary[FrameCache, dict[object, list[TextLine]]] = WeakKeyDictionary()


def read_text(
    cache: FrameCache, indices: Sequence[int], footage: Box = WHOLE_FRAME
) -> list[TextLine]:
    """The lines in these frames, in order of time and then from top to bottom.

    `footage` is the clip's own place, if it lies inside a post. Several examiners ask for the same
    frames, so the answers for the latest video are kept.
    """
    if cache not in _passes:
        _passes.clear()  # lines hold their frames, and a program may keep thousands of results
    passes = _passes.setdefault(cache, {})
    request = tuple(indices), footage
    if request not in passes:
        passes[request] = _read_frames(cache, indices, footage)
    return passes[request]


def is_unchanged(before: np.ndarray, after: np.ndarray) -> bool:
    """Whether two RGB crops are so alike that they must say the same."""
    difference = cv2.cvtColor(cv2.absdiff(before, after), cv2.COLOR_RGB2GRAY)
    return bool(difference.max() <= MAX_UNCHANGED_LEVELS)


def _read_frames(cache: FrameCache, indices: Sequence[int], footage: Box) -> list[TextLine]:
    lines: list[TextLine] = []
    budget = READING_BUDGET
    for done, frame in enumerate(cache.frames(indices)):
        # A frame may take half of what is left, since later ones often repeat its lines.
        allowance = budget if done == len(indices) - 1 else budget / 2
        boxes = line_boxes(frame.rgb, _search_pixels(frame, indices), footage)
        found, spent = _read_frame(frame, boxes, lines, allowance)
        lines += sorted(found, key=lambda line: line.box.top)
        budget -= spent
    return [line for line in lines if line.confidence >= MIN_CONFIDENCE]


def _search_pixels(frame: Frame, indices: Sequence[int]) -> int:
    if len(indices) == 1:  # a still has no second chance
        return MAX_SEARCH_PIXELS
    if frame.index != indices[0]:
        return SEARCH_PIXELS
    height, width = frame.rgb.shape[:2]
    return int(np.clip(height * width * MIN_FIRST_SCALE**2, SEARCH_PIXELS, MAX_SEARCH_PIXELS))


def _read_frame(
    frame: Frame, boxes: list[Box], earlier: list[TextLine], allowance: float
) -> tuple[list[TextLine], float]:
    """The lines, and the line heights spent on them. Short lines, as marks are, come first."""
    lines: list[TextLine] = []
    doubtful: list[TextLine] = []
    spent = 0.0
    for box in sorted(boxes, key=lambda box: length(box, frame.rgb.shape)):
        cost = length(box, frame.rgb.shape)
        if same := next((line for line in earlier if _is_repeated(line, frame, box)), None):
            lines.append(replace(same, index=frame.index, time=frame.time, frame=frame.rgb))
        elif spent + cost <= allowance:
            spent += cost
            line = _read(frame, box, _orientations(frame, box)[0])
            (lines if line.confidence >= SURE_CONFIDENCE else doubtful).append(line)
    # The longest doubtful lines are the likeliest to be real text that is turned.
    for line in reversed(doubtful):
        others = _orientations(frame, line.box)[1:]
        cost = len(others) * length(line.box, frame.rgb.shape)
        if spent + cost <= allowance:
            spent += cost
            line = _best_reading(line, [_read(frame, line.box, other) for other in others])
        lines.append(line)
    return lines, spent


def _is_repeated(line: TextLine, frame: Frame, box: Box) -> bool:
    if line.box.iou(box) < MIN_SAME_PLACE_IOU:
        return False
    window = line.box.window(frame.rgb.shape)
    return is_unchanged(line.frame[window], frame.rgb[window])


def _orientations(frame: Frame, box: Box) -> list[Orientation]:
    """Those that a line in this box can have, the likeliest first."""
    height, width = frame.rgb[box.window(frame.rgb.shape)].shape[:2]
    if height > width:
        return [Orientation.RUNS_DOWN, Orientation.RUNS_UP]
    return [Orientation.UPRIGHT, Orientation.MIRRORED, Orientation.UPSIDE_DOWN]


def _read(frame: Frame, box: Box, orientation: Orientation) -> TextLine:
    characters = ocr.read_line(orientation.restore(frame.rgb[box.window(frame.rgb.shape)]))
    return TextLine(characters, orientation, box, frame.index, frame.time, frame.rgb)


def _best_reading(plain: TextLine, turned: list[TextLine]) -> TextLine:
    needed = max(MIN_TURNED_CONFIDENCE, plain.confidence + MIN_TURNED_ADVANTAGE)
    better = [
        line
        for line in turned
        if line.confidence >= needed and len(line.text) >= MIN_TURNED_CHARACTERS
    ]
    return max(better, key=lambda line: line.confidence, default=plain)
