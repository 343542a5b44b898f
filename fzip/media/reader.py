"""One input, a file or a folder of frames, as a stream of frames that can be read many times."""

import hashlib
import re
from collections.abc import Callable, Generator, Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

import av
import numpy as np
from av.video.frame import PictureType
from pydantic import BaseModel

from fzip.config import MAX_LENGTH, MAX_PIXELS
from fzip.errors import InputError
from fzip.media.clock import DEFAULT_FPS, Clock
from fzip.media.container import choose_stream, open_container, require_file, video_streams
from fzip.media.decode import Decoded, Decoder
from fzip.media.picture import Orientation, Painter, describe_colour, displayed_size, fit_within
from fzip.media.suffixes import IMAGE_SUFFIXES


@dataclass
class Frame:
    index: int
    time: float
    picture_type: str | None
    key: bool
    damaged: bool
    _paint: Callable[[], np.ndarray] = field(repr=False)

    @cached_property
    def rgb(self) -> np.ndarray:
        """[H, W, 3] uint8. Converted on first use, so a skipped frame costs only its decoding."""
        return self._paint()


class StreamInfo(BaseModel, frozen=True):
    width: int
    height: int
    codec: str
    colour: dict[str, str | None]
    rotation: int
    mirrored: bool
    interlaced: bool
    stream: int
    streams: int
    fps: float
    frames_declared: int | None
    bit_rate: int | None


@dataclass
class Reading:
    """What the latest pass met on its way."""

    truncated: bool = False
    resized: bool = False
    guessed_times: int = 0


def list_images(folder: Path) -> list[Path]:
    """The images of a folder in natural order: 2.png comes before 10.png."""

    def natural(path: Path) -> list[str | int]:
        parts = re.split(r"(\d+)", path.name.casefold())
        return [int(part) if i % 2 else part for i, part in enumerate(parts)]

    visible = (p for p in sorted(folder.iterdir()) if not p.name.startswith("."))
    return sorted((p for p in visible if p.suffix.lower() in IMAGE_SUFFIXES), key=natural)


class Video:
    def __init__(
        self,
        path: Path,
        *,
        stream: int | None = None,
        sequence: bool = False,
        max_pixels: int = MAX_PIXELS,
        max_length: int = MAX_LENGTH,
        heartbeat: Callable[[], None] = lambda: None,
    ) -> None:
        self.path = path
        self.reading = Reading()
        self._stream, self._max_pixels, self._max_length = stream, max_pixels, max_length
        self._heartbeat = heartbeat
        if sequence and path.is_dir():
            self._files = list_images(path)
            if not self._files:
                raise InputError(f"no image files in {path}", "no_video")
        else:
            require_file(path)
            self._files = [path]
        self.info = self._probe()

    @cached_property
    def sha256(self) -> str:
        """Of the file; for a folder of frames, of their bytes one after another."""
        digest = hashlib.sha256()
        for path in self._files:
            with path.open("rb") as file:
                while block := file.read(2**22):
                    digest.update(block)
                    self._heartbeat()
        return digest.hexdigest()

    def frames(self, max_side: int | None = None) -> Generator[Frame, None, None]:
        """Every frame in display order, at the first frame's shape, within `max_side`."""
        self.reading = Reading()
        painter = Painter(*fit_within(self.info.width, self.info.height, max_side))
        clock, first_size = Clock(self.info.fps), None
        with closing(self._decode()) as decoded:
            for index, (frame, orientation) in enumerate(decoded):
                picture = frame.picture
                self._check_limits(picture.width, picture.height, index + 1)
                first_size = first_size or (picture.width, picture.height)
                self.reading.resized |= (picture.width, picture.height) != first_size
                time = clock.time(frame.timestamp) if len(self._files) == 1 else index / clock.fps
                self.reading.guessed_times = clock.guessed
                self._heartbeat()
                yield Frame(
                    index,
                    time,
                    PictureType(picture.pict_type).name if picture.pict_type else None,
                    picture.key_frame,
                    frame.damaged,
                    partial(painter.paint, picture, orientation),
                )

    def select(self, indices: Iterable[int], max_side: int | None = None) -> Iterator[Frame]:
        """The frames with these strictly rising indices. Decoding stops at the last of them."""
        with closing(self.frames(max_side)) as frames:
            for index in indices:
                frame = next((frame for frame in frames if frame.index == index), None)
                if frame is None:
                    raise InputError(f"{self.path} has no frame {index}, or changed as it was read")
                yield frame

    def _decode(self) -> Generator[tuple[Decoded, Orientation], None, None]:
        for path in self._files:
            with open_container(path) as container:
                streams = video_streams(container)
                stream = streams[choose_stream(streams, self._stream, path)]
                decoder, orientation = Decoder(container, stream, self._max_pixels), None
                for frame in decoder:
                    orientation = orientation or Orientation.of(frame.picture)
                    yield frame, orientation
                self.reading.truncated |= decoder.truncated

    def _probe(self) -> StreamInfo:
        path, is_sequence = self._files[0], len(self._files) > 1
        with open_container(path) as container:
            streams = video_streams(container)
            position = choose_stream(streams, self._stream, path)
            stream = streams[position]
            declared = len(self._files) if is_sequence else stream.frames
            self._check_limits(stream.width, stream.height, declared)
            first = next(iter(Decoder(container, stream, self._max_pixels)), None)
            if first is None:
                raise InputError(f"no frame of {path} can be decoded", "undecodable")
            picture: av.VideoFrame = first.picture
            orientation = Orientation.of(picture)
            width, height = displayed_size(picture, stream.sample_aspect_ratio, orientation)
            self._check_limits(width, height, declared)
            rate = DEFAULT_FPS if is_sequence else stream.guessed_rate or stream.average_rate
            return StreamInfo(
                width=width,
                height=height,
                codec=stream.codec_context.codec.canonical_name,
                colour=describe_colour(picture),
                rotation=orientation.rotation,
                mirrored=orientation.mirrored,
                interlaced=first.interlaced,
                stream=position,
                streams=len(streams),
                fps=Clock(float(rate) if rate else None).fps,
                frames_declared=declared or None,
                bit_rate=None if is_sequence else stream.bit_rate or container.bit_rate or None,
            )

    def _check_limits(self, width: int, height: int, length: int) -> None:
        if width * height > self._max_pixels:
            raise InputError(
                f"{self.path} has frames of {width}x{height}, over the limit of "
                f"{self._max_pixels} pixels; raise it with --max-pixels",
                "limit",
            )
        if length > self._max_length:
            raise InputError(
                f"{self.path} has more than the limit of {self._max_length} frames; "
                "raise it with --max-length",
                "limit",
            )
