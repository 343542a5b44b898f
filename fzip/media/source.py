"""Open one file with the decoder that shows it whole."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from av.stream import Disposition

from fzip.media.container import (
    choose_stream,
    is_heif,
    open_container,
    video_streams,
)
from fzip.media.decode import Decoder
from fzip.media.images import ImageDecoder, is_animated_webp, open_image

Source = Decoder | ImageDecoder


@contextmanager
def open_source(path: Path, wanted: int | None, max_pixels: int) -> Iterator[Source]:
    with open_container(path) as container:
        streams = video_streams(container)
        stream = streams[choose_stream(streams, wanted, path)]
        # FFmpeg marks the main picture of a HEIF, unless it has only the tiles of that picture.
        is_main = Disposition.default in stream.disposition or stream.frames > 1
        if (is_main or not is_heif(container)) and not is_animated_webp(path):
            yield Decoder(container, stream, max_pixels)
            return
        codec = stream.codec_context.codec.canonical_name
    with open_image(path, codec) as image:
        yield image
