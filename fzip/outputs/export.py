"""Frames as lossless pictures at full size, each naming the file and the moment that it is from."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from PIL import Image
from PIL.PngImagePlugin import PngInfo

from fzip.errors import OutputError
from fzip.media.reader import Frame, Video

_MAX_STEM_BYTES = 200
_HASH_DIGITS = 8  # so that two inputs of one name can share a folder


def export_frames(
    video: Video, indices: Iterable[int], folder: Path
) -> Iterator[tuple[Frame, Path]]:
    """Yields each frame once it is written. `indices` must rise."""
    stem = os.fsencode(video.path.absolute().stem)[:_MAX_STEM_BYTES].decode(errors="ignore")
    for frame in video.select(indices):
        path = folder / f"{stem}.{video.sha256[:_HASH_DIGITS]}.frame-{frame.index:06d}.png"
        tags = PngInfo()
        tags.add_text(
            "Comment",
            f"Frame {frame.index}, at {frame.time:.6f} s in video stream {video.info.stream}, "
            f"of the file with SHA-256 {video.sha256}",
        )
        _write(path, Image.fromarray(frame.rgb), tags)
        yield frame, path


def _write(path: Path, picture: Image.Image, tags: PngInfo) -> None:
    """It appears whole or not at all."""
    part = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            picture.save(part, "PNG", pnginfo=tags, compress_level=1)
            part.replace(path)
        finally:
            part.unlink(missing_ok=True)
    except OSError as error:
        raise OutputError(f"cannot write to {path.parent}: {error.strerror or error}") from error
