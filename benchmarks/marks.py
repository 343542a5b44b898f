"""How many generators' watermarks are found, real ones and imitations, and how many false ones."""

import tempfile
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from benchmarks.footage import corpus, footage
from fzip.config import load_config
from fzip.examiners.text.examiner import read_marks
from fzip.features.video import VideoFeatures
from fzip.media.reader import Video
from fzip.media.writer import VideoWriter

REPOST_SHORTER_SIDE_PIXELS = 360
REPOST_CRF = 28
DRAWING_SHORTER_SIDE_PIXELS = 720
FRAMES = 24
FRAMES_A_SECOND = 24
MIN_OPACITY = 0.5
# From Debian's fonts-dejavu-core and -liberation.
TUNING_FONTS = ("DejaVuSans.ttf", "DejaVuSansCondensed-Bold.ttf")
OTHER_FONTS = ("LiberationSans-Regular.ttf", "LiberationSans-Bold.ttf")

# Model-labelled, from a look at each clip's corner.
REAL_MARKS = {"Kling": "videogen_*~[45].mp4", "Pika": "snapvideo_pika*.mp4"}


@dataclass(frozen=True)
class Imitation:
    """Sizes are in shorter sides of the frame."""

    maker: str
    text: str
    font_size: float
    anchors: tuple[str, ...] = ("rb",)  # as Pillow names them; it hops from one to the next
    margin: float = 0.04
    has_emblem: bool = False


IMITATIONS = (
    Imitation("Sora", "Sora", 0.055, ("lt", "rm", "lb"), margin=0.06, has_emblem=True),
    Imitation("Veo", "Veo", 0.032),
    Imitation("Runway", "runway", 0.045),
    Imitation("Kling", "KLING AI 2.1", 0.035, has_emblem=True),
    Imitation("Hailuo", "MINIMAX | Hailuo AI", 0.035, has_emblem=True),
    Imitation("Pika", "Pika", 0.05),
    Imitation("Luma", "LUMA", 0.045, ("rt",), has_emblem=True),
)


def makers_found(path: Path) -> list[str]:
    features = VideoFeatures.of_file(Video(path), load_config())
    marks, _ = read_marks(features)
    return [mark.maker for mark in marks]


def real(clips: dict[str, list[Path]]) -> dict[str, str]:
    """Of each maker's marked clips: as they are, reposted, and a frame of the repost."""
    found, total = Counter[str](), Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        for maker, paths in clips.items():
            for path in paths:
                forms = {"as it is": path} | _reposted(_frames(path), Path(folder))
                for form, copy in forms.items():
                    total[f"{maker}, {form}"] += 1
                    found[f"{maker}, {form}"] += makers_found(copy) == [maker]
    return {key: f"{found[key]} of {count}" for key, count in total.items()}


def imitated(clips_per_maker: int = 10, *, tuning: bool = False) -> dict[str, str]:
    """Marks drawn at 720p on generated clips, then reposted. `tuning` uses other scenes."""
    random = np.random.default_rng(int(tuning))
    scenes = sorted(corpus("generated").glob("userstudy_*" if tuning else "phaselock_*"))
    found, total = Counter[str](), Counter[str]()
    with tempfile.TemporaryDirectory() as folder:
        for imitation in IMITATIONS * clips_per_maker:
            frames = _frames(scenes[random.integers(len(scenes))])
            font = str(random.choice(TUNING_FONTS if tuning else OTHER_FONTS))
            marked = _marked(frames, imitation, font, opacity=random.uniform(MIN_OPACITY, 1))
            for form, copy in _reposted(marked, Path(folder)).items():
                is_found = makers_found(copy) == [imitation.maker]
                for key in (f"all, {form}", f"{imitation.maker}, {form}"):
                    total[key] += 1
                    found[key] += is_found
    return {key: f"{found[key]} of {count}" for key, count in sorted(total.items())}


def false_alarms(paths: list[Path]) -> dict[str, object]:
    accused, seconds = [], []
    for path in paths:
        started = time.process_time()
        if makers_found(path):
            accused.append(path.name)
        seconds.append(time.process_time() - started)
    median, slow = np.quantile(seconds, [0.5, 0.95]).round(2).tolist()
    return {"clips": len(paths), "accused": accused, "CPU seconds": median, "slowest 5%": slow}


def show() -> None:
    marked = {maker: sorted(corpus("generated").glob(name)) for maker, name in REAL_MARKS.items()}
    print("real marks", real(marked))
    print("imitations", imitated())
    print("no mark", false_alarms([*sorted(corpus("web").iterdir()), *footage("authentic")]))


def _frames(path: Path) -> list[np.ndarray]:
    """Spread over the first few seconds, and repeated where the clip is short."""
    pictures = [frame.rgb for frame in islice(Video(path).frames(), 0, 3 * FRAMES, 3)]
    return [pictures[number * len(pictures) // FRAMES] for number in range(FRAMES)]


def _at_shorter_side(rgb: np.ndarray, pixels: int) -> np.ndarray:
    height, width = (2 * round(side * pixels / min(rgb.shape[:2]) / 2) for side in rgb.shape[:2])
    interpolation = cv2.INTER_AREA if height < rgb.shape[0] else cv2.INTER_LINEAR
    return cv2.resize(rgb, (width, height), interpolation=interpolation)


def _reposted(frames: Iterable[np.ndarray], folder: Path) -> dict[str, Path]:
    small = [_at_shorter_side(rgb, REPOST_SHORTER_SIDE_PIXELS) for rgb in frames]
    clip, still = folder / "repost.mp4", folder / "still.jpg"
    size = small[0].shape[1], small[0].shape[0]
    with VideoWriter(clip, size, FRAMES_A_SECOND, crf=str(REPOST_CRF), preset="veryfast") as writer:
        for number, rgb in enumerate(small):
            writer.write(rgb, number / FRAMES_A_SECOND)
    (middle,) = Video(clip).select([len(small) // 2])
    Image.fromarray(middle.rgb).save(still, quality=85)
    return {"reposted": clip, "still": still}


def _marked(
    frames: list[np.ndarray], imitation: Imitation, font_name: str, opacity: float
) -> Iterator[np.ndarray]:
    side = DRAWING_SHORTER_SIDE_PIXELS
    font = ImageFont.truetype(font_name, round(imitation.font_size * side))
    emblem = 1.4 * font.size if imitation.has_emblem else 0
    alpha = round(255 * opacity)
    for number, rgb in enumerate(frames):
        image = Image.fromarray(_at_shorter_side(rgb, side))
        anchor = imitation.anchors[number * len(imitation.anchors) // len(frames)]
        margin = imitation.margin * side
        x = margin + 1.2 * emblem if anchor[0] == "l" else image.width - margin
        y = {"t": margin, "m": image.height / 2, "b": image.height - margin}[anchor[1]]
        mask = Image.new("L", image.size)
        pen = ImageDraw.Draw(mask)
        pen.text((x, y), imitation.text, alpha, font, anchor)
        if emblem:
            left, top, _, bottom = pen.textbbox((x, y), imitation.text, font, anchor)
            pen.circle((left - 0.7 * emblem, (top + bottom) / 2), emblem / 2, alpha)
        image.paste("white", mask=mask)
        yield np.asarray(image)


if __name__ == "__main__":
    show()
