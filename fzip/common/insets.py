"""Find the footage in a frame that also holds bars, a backdrop, a feed or a player.

Footage that was set into something is an upright rectangle with straight edges, and what lies round
it is a ground: a page of one colour, a blurred backdrop, or a picture that stands still.
Every rectangle between the longest straight edges is tried. Lengths suit frames of some 320 pixels.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from fzip.common.geometry import WHOLE_FRAME, Box

# What a pixel shows.
BLANK_FRAME_SPREAD_LEVELS = 3  # a frame with less, as in a fade, tells nothing
ROUGH_CURVATURE_LEVELS = 5  # no blurred backdrop has more
MOTION_LEVELS = 6  # a codec moves a still pixel by less
MAX_ODD_FRAME_SHARE = 0.25  # such as an end card, in which the ground may differ
PAGE_TOLERANCE_LEVELS = 3
MIN_PAGE_COLOUR_SHARE = 0.03  # of the frame, so that a tool bar or a card counts too
MIN_PAGE_RUN_PIXELS = 5  # footage passes through a page's colour in shorter runs
TEXT_PIXELS = 9  # what is thinner, on a page, is writing

# What an edge is.
MIN_STEP_LEVELS = 4
MIN_STEP_OVER_SLOPE = 2.5  # against the slope just outside, which a blurred edge continues
MIN_UNBROKEN_SHARE = 0.06  # of the frame's side; the top of a line of text is a broken edge
EDGE_PIXELS = 4  # over which a step and the slope before it are measured
END_SHARE = 0.125  # of a side, at each of its corners
LINES_TRIED = 7  # for each side

# What an inset is. Each figure of an edge is the share of the side along which it shows.
MIN_AREA_SHARE = 0.05
MAX_AREA_SHARE = 0.9  # thinner borders do no harm
MAX_ASPECT = 3
MIN_EDGE = 0.2  # dark footage melts into a dark ground for most of a side
MIN_OFF_CENTRE_EDGE = 0.55  # for three sides; the shapes of a drawing or a title reach less
MIN_LONE_EDGE = 0.7  # where no two sides face each other, as under a caption
MIN_PAGE_BESIDE_LONE_EDGE = 0.8  # else it is a horizon, or a wall
OPPOSITE_EDGE_WEIGHT = 0.4  # most insets are centred, so one side vouches for the other
MIN_GROUND_BESIDE_EDGE = 0.6
MAX_ACTION_LEFT_OUT = 0.4  # of the moving detail; captions on a moving backdrop look like some
STRAY_ACTION_SHARE = 0.005  # of the frame, that may move outside still footage, as a counter does
MIN_NESTED_EDGE = 0.35  # for a rectangle to be taken in place of one round it
MIN_GROUND_BETWEEN = 0.65  # the share of what lies between those two that must be ground
MAX_PAGE_INSIDE = 0.3  # with more, it is a title or a drawing on the page
MIN_LASTING_OUTLINE = 0.2  # of the outline in its clearest frame; with less, nothing is there
GUTTER_PAGE_SHARE = 0.98  # of a row or a column, which then parts two pictures
MIN_FILLED_SHARE = 0.9  # of the room between bars; footage that leaves more is looked at again
# What a pixel adds to a rectangle's merit, beside 1 for being rough and 1 for moving.
PLAIN_FOOTAGE_WORTH = 0.5
PAGE_PENALTY = 2

OPPOSITE = [1, 0, 3, 2]  # sides go in the order top, bottom, left, right


@dataclass(frozen=True)
class _Pixels:
    """Each is [rows, columns]."""

    rough: np.ndarray  # the share of the frames in which it has fine detail
    moving: np.ndarray
    page: np.ndarray  # whether it belongs to a field of one colour, or to the writing on one


@dataclass(frozen=True)
class _Ground:
    """One idea of what lies round the footage."""

    cover: np.ndarray  # [rows, columns] how far each pixel is such a ground, from 0 to 1
    edges: list[np.ndarray]  # for each side, turned to the top: how far footage starts at a pixel
    min_share: float  # of the outside that it must cover
    min_evidence: float  # that share plus the mean edge: the plainer the one, the fainter the other


def footage_box(frames: np.ndarray, picture: Box = WHOLE_FRAME) -> Box:
    """The footage in [frames, rows, columns] of grey levels. One frame will do.

    `picture` is the frame without its bars, whose edges can make a part of it look like an inset.
    """
    footage = _find_inset(frames)
    if picture == WHOLE_FRAME or footage.area > MIN_FILLED_SHARE * picture.area:
        return footage
    rows, columns = picture.window(frames.shape[1:])
    return picture if _find_inset(frames[:, rows, columns]) == WHOLE_FRAME else footage


def _find_inset(frames: np.ndarray) -> Box:
    shown = [frame for frame in frames if frame.std() > BLANK_FRAME_SPREAD_LEVELS]
    if not shown or min(frames.shape[1:]) <= 2 * TEXT_PIXELS:
        return WHOLE_FRAME
    levels = np.array(shown, np.int16)
    pixels = _classify(levels)
    for find_ground in (_smooth_ground, _still_ground):
        if box := _best_box(pixels, find_ground(levels, pixels)):
            return WHOLE_FRAME if _comes_and_goes(box, frames.astype(np.int16)) else box
    return WHOLE_FRAME


def _comes_and_goes(box: Box, frames: np.ndarray) -> bool:
    """Footage is in its place throughout. A patch that appears in a still scene is not."""
    height, width = frames.shape[1:]
    left, top, right, bottom = box.in_pixels(width, height)
    margins = top, height - bottom, left, width - right
    spans = [slice(left, right)] * 2 + [slice(top, bottom)] * 2
    outlines = np.zeros(len(frames))
    for turned, margin, span in zip(_each_side_up(frames), margins, spans, strict=True):
        if margin:
            outlines += _steps(turned)[:, margin - 1 : margin + 2, span].max(1).mean(1)
    return bool(np.mean(outlines < MIN_LASTING_OUTLINE * outlines.max()) > MAX_ODD_FRAME_SHARE)


def _classify(frames: np.ndarray) -> _Pixels:
    rough = np.zeros(frames.shape, np.uint8)
    rough[:, 1:-1] |= np.abs(np.diff(frames, 2, axis=1)) > ROUGH_CURVATURE_LEVELS
    rough[:, :, 1:-1] |= np.abs(np.diff(frames, 2, axis=2)) > ROUGH_CURVATURE_LEVELS
    near_rough = [cv2.dilate(each, np.ones((3, 3))) for each in rough]

    usual = np.sort(frames, axis=0)[len(frames) // 2]
    moving = (np.abs(frames - usual) > MOTION_LEVELS).mean(0) > MAX_ODD_FRAME_SHARE
    return _Pixels(np.mean(near_rough, axis=0), moving, _page(usual.astype(np.uint8), moving))


def _page(picture: np.ndarray, moving: np.ndarray) -> np.ndarray:
    spread = cv2.morphologyEx(picture, cv2.MORPH_GRADIENT, np.ones((MIN_PAGE_RUN_PIXELS,) * 2))
    flat = (spread < PAGE_TOLERANCE_LEVELS) & ~moving
    counts = np.bincount(picture[flat], minlength=256)
    near = np.ones(2 * PAGE_TOLERANCE_LEVELS + 1)
    is_common = counts > MIN_PAGE_COLOUR_SHARE * picture.size
    stands_out = counts > np.convolve(counts, near, "same") / 2  # a blur has every shade between
    is_page_colour = np.convolve(is_common & stands_out, near, "same") > 0
    blank = (is_page_colour[picture] & ~moving).view(np.uint8)
    fields = cv2.morphologyEx(blank, cv2.MORPH_OPEN, np.ones((1, MIN_PAGE_RUN_PIXELS)))
    return cv2.morphologyEx(fields, cv2.MORPH_CLOSE, np.ones((TEXT_PIXELS,) * 2)) > 0


def _smooth_ground(frames: np.ndarray, pixels: _Pixels) -> _Ground:
    """Bars, a page or a blurred backdrop. Other posts and captions may take up half of it."""
    sides = zip(_each_side_up(frames), _each_side_up(pixels.page), strict=True)
    edges = [_steps(turned).mean(0) * ~page for turned, page in sides]
    cover = np.maximum(1 - pixels.rough, pixels.page)
    return _Ground(cover, edges, min_share=0.5, min_evidence=1.42)


def _still_ground(frames: np.ndarray, pixels: _Pixels) -> _Ground:
    """Any still picture. A fixed camera has one too, so motion must run right along the edges."""
    edges = []
    for moving in _each_side_up(pixels.moving):
        starts = moving[EDGE_PIXELS:] & ~moving[1 : 1 - EDGE_PIXELS] & ~moving[:-EDGE_PIXELS]
        edges.append(np.pad(starts, ((EDGE_PIXELS, 0), (0, 0))))
    return _Ground(~pixels.moving, edges, min_share=0.9, min_evidence=1.65)


def _each_side_up(pictures: np.ndarray) -> list[np.ndarray]:
    across = pictures.swapaxes(-1, -2)
    return [pictures, pictures[..., ::-1, :], across, across[..., ::-1, :]]


def _steps(frames: np.ndarray) -> np.ndarray:
    """[frames, rows, columns] whether a straight edge lies just above a pixel."""
    frames = np.ascontiguousarray(frames)
    steps = np.abs(frames[:, 2:] - frames[:, :-2])  # two rows apart, as scaling spreads an edge
    abrupt = steps[:, 2:] > MIN_STEP_LEVELS + np.float32(MIN_STEP_OVER_SLOPE) * steps[:, :-2]
    width = frames.shape[2]
    run = np.ones((1, round(MIN_UNBROKEN_SHARE * width) | 1))
    unbroken = cv2.morphologyEx(abrupt.reshape(-1, width).view(np.uint8), cv2.MORPH_OPEN, run)
    return np.pad(unbroken.reshape(abrupt.shape), ((0, 0), (EDGE_PIXELS, 0), (0, 0)))


class _Rectangles:
    """Every rectangle of a likely size and shape between the frame's borders and its edges."""

    def __init__(self, edges: list[np.ndarray]) -> None:
        height, width = edges[0].shape
        lines = [_longest_lines(each) for each in edges]
        choices = [np.unique([0, *lines[side], *lines[OPPOSITE[side]][:2]]) for side in range(4)]
        margins = np.array(np.meshgrid(*choices)).reshape(4, -1)
        heights, widths = height - margins[:2].sum(0), width - margins[2:].sum(0)
        shares = heights * widths / (height * width)
        likely = (shares >= MIN_AREA_SHARE) & (shares <= MAX_AREA_SHARE)
        likely &= np.maximum(heights, widths) < MAX_ASPECT * np.minimum(heights, widths)

        self.margins = margins[:, likely]  # [sides, rectangles] pixels from the frame's border
        self.is_inner = self.margins > 0
        self.is_centred = np.abs(self.margins - self.margins[OPPOSITE]) <= 1
        self.area = (heights * widths)[likely]
        self.top, self.bottom = self.margins[0], height - self.margins[1]
        self.left, self.right = self.margins[2], width - self.margins[3]

    def inside(self, values: np.ndarray) -> np.ndarray:
        """The mean of [rows, columns] in each rectangle."""
        sums = cv2.integral(values.astype(np.float32))
        to_right = sums[self.bottom, self.right] - sums[self.top, self.right]
        to_left = sums[self.bottom, self.left] - sums[self.top, self.left]
        return (to_right - to_left) / self.area

    def outside(self, values: np.ndarray) -> np.ndarray:
        return (values.sum() - self.inside(values) * self.area) / (values.size - self.area)

    def along(self, turned: list[np.ndarray], outward: int = 0) -> np.ndarray:
        """[sides, rectangles] the mean along each side, or that many pixels outside it.

        The ends count most: the edge of a caption's box stops short of the corners.
        """
        spans = [(self.left, self.right)] * 2 + [(self.top, self.bottom)] * 2
        means = []
        for values, margin, (start, stop) in zip(turned, self.margins, spans, strict=True):
            lines, row = np.unique(np.maximum(margin - outward, 0), return_inverse=True)
            sums = np.pad(values[lines].cumsum(1), ((0, 0), (1, 0)))
            whole = (sums[row, stop] - sums[row, start]) / (stop - start)
            end = np.ceil(END_SHARE * (stop - start)).astype(int)
            first_end = sums[row, start + end] - sums[row, start]
            last_end = sums[row, stop] - sums[row, stop - end]
            means.append((whole + (first_end + last_end) / (2 * end)) / 2)
        return np.array(means)


def _longest_lines(edges: np.ndarray) -> np.ndarray:
    """Rows, the longest first. Of an edge that is two rows thick, the inner one."""
    lengths = edges.mean(1)
    highest_near = cv2.dilate(lengths[:, None], np.ones((EDGE_PIXELS + 1, 1)))[:, 0]
    is_peak = (lengths == highest_near) & (lengths > np.roll(lengths, -1))
    rows = np.flatnonzero(is_peak & (lengths > MIN_UNBROKEN_SHARE))
    return rows[np.argsort(-lengths[rows], kind="stable")[:LINES_TRIED]]


def _best_box(pixels: _Pixels, ground: _Ground) -> Box | None:
    """Of the rectangles that are set in this ground, the largest, sharpest and liveliest."""
    tried = _Rectangles(ground.edges)
    edges = _edge_strengths(tried, ground)
    liveliness = PLAIN_FOOTAGE_WORTH + pixels.rough + pixels.moving - PAGE_PENALTY * pixels.page
    merit = tried.area * tried.inside(liveliness) * edges.mean(0) * edges.min(0)
    fitting = np.flatnonzero(_are_set_in_ground(tried, edges, pixels, ground) & (merit > 0))
    ranked = (k for k in fitting[np.argsort(-merit[fitting])] if _is_one_picture(tried, k, pixels))
    if (best := next(ranked, None)) is None:
        return None

    # A backdrop may itself lie between a screen's bars, with the footage further in.
    ground_pixels = tried.inside(ground.cover) * tried.area
    for other in ranked:
        further_in = tried.margins[:, other] - tried.margins[:, best]
        moved = np.abs(further_in) > EDGE_PIXELS
        if moved.any() and np.all(further_in[moved] > 0):
            ground_between = ground_pixels[best] - ground_pixels[other]
            area_between = tried.area[best] - tried.area[other]
            is_ground = ground_between >= MIN_GROUND_BETWEEN * area_between
            if is_ground and edges[moved, other].min() >= MIN_NESTED_EDGE:
                best = other
    height, width = pixels.page.shape
    corners = tried.left[best], tried.top[best], tried.right[best], tried.bottom[best]
    return Box.from_pixels(corners, width, height)


def _edge_strengths(tried: _Rectangles, ground: _Ground) -> np.ndarray:
    """[sides, rectangles]. A side on the frame's border has no edge, and takes the others' mean."""
    edges = tried.along(ground.edges)
    is_vouched_for = tried.is_centred & (edges > MIN_UNBROKEN_SHARE)
    edges = np.minimum(1, edges + is_vouched_for * OPPOSITE_EDGE_WEIGHT * edges[OPPOSITE])
    return np.where(tried.is_inner, edges, edges.mean(0, where=tried.is_inner))


def _are_set_in_ground(
    tried: _Rectangles, edges: np.ndarray, pixels: _Pixels, ground: _Ground
) -> np.ndarray:
    beside = tried.along(_each_side_up(ground.cover), outward=EDGE_PIXELS + 1)
    is_sound_side = (edges >= MIN_EDGE) & (beside >= MIN_GROUND_BESIDE_EDGE)
    fits = is_sound_side.all(0, where=tried.is_inner)
    fits &= tried.is_centred.all(0) | (np.sort(edges, axis=0)[1] >= MIN_OFF_CENTRE_EDGE)

    covered, mean_edge = tried.outside(ground.cover), edges.mean(0)
    fits &= (covered >= ground.min_share) & (covered + mean_edge >= ground.min_evidence)

    action = pixels.rough * pixels.moving
    action_left_out = action.sum() - tried.inside(action) * tried.area
    fits &= action_left_out <= MAX_ACTION_LEFT_OUT * action.sum() + STRAY_ACTION_SHARE * action.size

    has_facing_sides = (tried.is_inner & tried.is_inner[OPPOSITE]).any(0)
    is_on_page = tried.outside(pixels.page) >= MIN_PAGE_BESIDE_LONE_EDGE
    return fits & (has_facing_sides | (is_on_page & (mean_edge >= MIN_LONE_EDGE)))


def _is_one_picture(tried: _Rectangles, k: int, pixels: _Pixels) -> bool:
    page = pixels.page[tried.top[k] : tried.bottom[k], tried.left[k] : tried.right[k]]
    has_gutter = max(page.mean(0).max(), page.mean(1).max()) >= GUTTER_PAGE_SHARE
    return bool(not has_gutter and page.mean() <= MAX_PAGE_INSIDE)
