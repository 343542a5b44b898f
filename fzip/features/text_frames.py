"""Which few frames of a clip have their text read."""

import numpy as np

READING_SIDE_PIXELS = 1920
# Shares of the clip's length, in the order in which they are taken. They are uneven, so that they
# do not fall in step with what blinks.
MOMENTS = (0.07, 0.31, 0.58, 0.86, 0.44, 0.71, 0.19, 0.96)
MIN_FRAMES = 3
SECONDS_PER_FRAME = 5.0


def frames_to_read(frames: np.ndarray, min_count: int = MIN_FRAMES) -> list[int]:
    """Their numbers, from the examined frames' records."""
    if not frames["damaged"].all():
        frames = frames[~frames["damaged"]]
    rows = rows_to_read(len(frames), np.ptp(frames["time"]), min_count)
    return frames["index"][rows].tolist()


def rows_to_read(length: int, seconds: float, min_count: int = MIN_FRAMES) -> list[int]:
    """Of so many frames, over so long."""
    count = max(min_count, round(seconds / SECONDS_PER_FRAME))
    return sorted({int(share * length) for share in MOMENTS[:count]})
