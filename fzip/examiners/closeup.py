"""A second look at the pixels of a candidate, to tell what kind of change it is."""

import cv2
import numpy as np

from fzip.common.geometry import Box, shape_stats
from fzip.common.series import correlation

_MIN_MATCHES = 15
_MAX_TURN = 0.5  # rotation and zoom together: some 30 degrees, or half as large again
_DISTINCT = 30  # grey levels between two colours of a graphic


def same_view(before: np.ndarray, after: np.ndarray) -> bool:
    """Whether one camera move lines up features all over both frames, as it cannot across a cut."""
    orb = cv2.ORB.create(1000, fastThreshold=10)
    everywhere = np.full(before.shape[:2], 255, np.uint8)
    if min(before.shape[:2]) < 64:
        return False
    (points_a, a), (points_b, b) = (
        orb.detectAndCompute(_grey(f), everywhere) for f in (before, after)
    )
    if min(len(points_a), len(points_b)) < _MIN_MATCHES:
        return False
    matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(a, b)
    pairs = np.array(
        [(points_a[m.queryIdx].pt, points_b[m.trainIdx].pt) for m in matches], np.float32
    )
    # What has not moved although the layout has changed is a logo or a caption.
    pairs = pairs[np.linalg.norm(pairs[:, 0] - pairs[:, 1], axis=1) > 3]
    if len(pairs) < _MIN_MATCHES:
        return False
    move, agree = cv2.estimateAffinePartial2D(
        pairs[:, 0].copy(), pairs[:, 1].copy(), ransacReprojThreshold=6
    )
    if move is None or agree.sum() < _MIN_MATCHES:
        return False
    return bool(abs(complex(*move[:, 0]) - 1) < _MAX_TURN)


def classify_region(before: np.ndarray, after: np.ndarray, box: Box, motion: np.ndarray) -> str:
    """`motion` [2, G, G] is the scene's own flow, without the change, in frame sizes."""
    height, width = after.shape[:2]
    grid = np.indices((height, width), np.float32)
    x, y = (cv2.resize(plane, (width, height)) for plane in motion)
    aligned = cv2.remap(
        before,
        grid[1] + x * width,
        grid[0] + y * height,
        cv2.INTER_LINEAR,
        None,
        cv2.BORDER_REPLICATE,
    )
    window = _window(box, width, height)
    # Either the scene has moved under the change, or it has not: take what differs in both cases.
    change = np.minimum(*(cv2.absdiff(after, old)[window].max(2) for old in (before, aligned)))
    changed = change > max(8, 0.35 * np.percentile(change, 98))
    before, after = before[window], after[window]
    if changed.sum() < 4:
        return "region_appears"
    stroke = 2 * round(max(width, height) / 100) + 1
    filled = cv2.morphologyEx(changed.astype(np.uint8), cv2.MORPH_CLOSE, np.ones((stroke, stroke)))
    appears = _outline(after, filled) >= _outline(before, filled)
    if (
        _is_text(before, after, change, changed, stroke)
        or _is_row_of_letters(changed)
        or _is_flat(after if appears else before, filled)
        or _is_panel(after, aligned[window], filled, stroke)
        or _is_panel(aligned[window], after, filled, stroke)
    ):
        return "caption_or_logo"
    if _same_detail(aligned[window], after, filled):
        return "flash"
    return "region_appears" if appears else "region_vanishes"


def holds_graphics(frame: np.ndarray, box: Box) -> bool:
    """Whether a box is mostly lettering on a flat ground, as a ticker is."""
    patch = frame[_window(box, frame.shape[1], frame.shape[0], margin=0)]
    pixels = patch.reshape(-1, 3)
    return bool(_ink(patch, 7, 60).mean() > 0.03 and _palette_share(pixels, 2, 6) > 0.4)


def _window(box: Box, width: int, height: int, margin: float = 0.03) -> tuple[slice, slice]:
    x0, y0, x1, y1 = (np.array(box) + margin * np.array([-1, -1, 1, 1])).clip(0, 1)
    return (
        slice(int(y0 * height), int(np.ceil(y1 * height))),
        slice(int(x0 * width), int(np.ceil(x1 * width))),
    )


def _grey(rgb: np.ndarray) -> np.ndarray:
    return cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)


def _local_range(rgb: np.ndarray, side: int = 3) -> np.ndarray:
    return np.asarray(cv2.morphologyEx(rgb, cv2.MORPH_GRADIENT, np.ones((side, side))).max(2))


def _outline(rgb: np.ndarray, region: np.ndarray) -> float:
    """The frame that holds an object has an edge all round it."""
    rim = cv2.morphologyEx(region, cv2.MORPH_GRADIENT, np.ones((3, 3))) > 0
    return float(np.sqrt(_local_range(rgb)[rim]).mean()) if rim.any() else 0.0


def _palette_share(pixels: np.ndarray, colours: int, tolerance: int) -> float:
    """The share of [n, 3] pixels that lie close to their commonest few distinct colours."""
    left, close = pixels.astype(int), 0
    for _ in range(colours):
        if len(left):
            bins = (left // tolerance) @ [65536, 256, 1]
            values, counts = np.unique(bins, return_counts=True)
            centre = left[bins == values[counts.argmax()]].mean(0)
            distance = np.abs(left - centre).max(1)
            close += int((distance <= tolerance).sum())
            left = left[distance > max(tolerance, _DISTINCT)]  # shades are not further colours
    return close / len(pixels)


def _ink(rgb: np.ndarray, stroke: int, contrast: int) -> np.ndarray:
    """Thin marks that stand out from their ground."""
    grey = _grey(rgb)
    return np.asarray(cv2.absdiff(grey, cv2.medianBlur(grey, 2 * stroke + 1)) > contrast)


def _is_text(
    before: np.ndarray,
    after: np.ndarray,
    change: np.ndarray,
    changed: np.ndarray,
    stroke: int,
) -> bool:
    """Thin, sharp strokes in a colour or two, with the old picture showing between them."""
    thick = cv2.morphologyEx(changed.astype(np.uint8), cv2.MORPH_OPEN, np.ones((stroke, stroke)))
    if thick.sum() > 0.3 * changed.sum():
        return False
    for side in (after, before):
        ink = changed & _ink(side, stroke, 20)
        sharp = ink.any() and np.median(_local_range(side, 5)[ink]) > 0.8 * np.median(change[ink])
        if sharp and ink.sum() > 0.4 * changed.sum() and _palette_share(side[ink], 2, 45) > 0.6:
            return True
    return False


def _is_row_of_letters(changed: np.ndarray) -> bool:
    """Separate shapes of one height on one line, however bold or faint they are."""
    shapes = shape_stats(changed)
    _, top, _, height, area = shapes[shapes[:, cv2.CC_STAT_HEIGHT] >= 8].T
    slack = 0.12 * height[:, None]
    in_line = (abs(top - top[:, None]) <= slack) & (abs(height - height[:, None]) <= slack)
    return bool(((in_line.sum(1) >= 4) & (in_line @ area > 0.5 * changed.sum())).any())


def _is_panel(picture: np.ndarray, scene: np.ndarray, filled: np.ndarray, stroke: int) -> bool:
    """An evenly tinted box, known by the scene that shows through it or by its lettering."""
    inside = cv2.erode(filled, np.ones((3, 3))) > 0
    ink = inside & _ink(picture, stroke, 70) & ~_ink(scene, stroke, 70)
    ground = inside & (cv2.dilate(ink.astype(np.uint8), np.ones((5, 5))) == 0)
    if ground.sum() < 20:
        return False
    old, new = (frame[ground] - np.median(frame[ground], 0) for frame in (scene, picture))
    misfits = np.array([np.median(abs(new - share * old).max(1)) for share in np.arange(11) / 10])
    if misfits.min() + 1 < 0.5 * min(misfits[0], misfits[-1]):
        return True
    marks = shape_stats(ink)[:, cv2.CC_STAT_AREA]
    lettered = (marks >= 8).sum() >= 4 and ink.sum() > max(0.03 * inside.sum(), 2 * marks.max())
    even = misfits.min() < (7 if misfits.argmin() else 4)  # an opaque box has no shading at all
    return bool(lettered and even and _palette_share(picture[ink], 2, 45) > 0.6)


def _is_flat(picture: np.ndarray, filled: np.ndarray) -> bool:
    """A few exact colours. Even a photographed wall has shading."""
    inside = cv2.erode(filled, np.ones((5, 5))) > 0
    if inside.sum() < 20:
        return False
    variation = _local_range(picture, 5)[inside]
    plain, edges = variation < 20, variation > 70
    if plain.mean() < 0.15 or (plain | edges).mean() < 0.75:
        return False
    # A codec leaves ripples beside lettering, and none in a plain shape.
    return _palette_share(picture[inside][plain], 3, 7 if edges.mean() > 0.1 else 2) > 0.8


def _same_detail(before: np.ndarray, after: np.ndarray, region: np.ndarray) -> bool:
    """Under new light, the fine detail stays where it was."""
    inside = cv2.erode(region, np.ones((9, 9))) > 0
    greys = (_grey(frame).astype(np.float32) for frame in (before, after))
    details = [(cv2.blur(grey, (3, 3)) - cv2.blur(grey, (9, 9)))[inside] for grey in greys]
    return bool(inside.sum() > 50 and correlation(*details) > 0.7)
