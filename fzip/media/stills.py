"""Tell a still with something after it from a stream of pictures. FFmpeg takes both for streams."""

from collections.abc import Iterator
from itertools import islice
from typing import cast

import av
import av.logging
from av.video.stream import VideoStream

from fzip.media.container import Packet

_MULTI_PICTURE = b"MPF\0"  # the JPEG segment that lists gain maps, depth maps and previews
_HEADER_BYTES = 2**18  # room for the 64 KB segments that may come before that one
_LOOK_AHEAD = 8  # packets; enough to get past damage at the start of a stream


def without_trailer(
    packets: Iterator[Packet], stream: VideoStream, options: dict[str, str]
) -> Iterator[Packet]:
    """Only the first picture of an image file, unless more pictures like it follow."""
    name = stream.container.format.name
    if not (name.endswith("_pipe") or name == "mjpeg"):
        yield from packets
        return
    for first in islice(packets, 1):
        yield first
        if name in {"jpeg_pipe", "mjpeg"} and _MULTI_PICTURE in bytes(first)[:_HEADER_BYTES]:
            return
        following = list(islice(packets, _LOOK_AHEAD))
        size = _size(first, stream, options) if following else None
        if size is None or any(_size(packet, stream, options) == size for packet in following):
            yield from following
            yield from packets


def _size(packet: Packet, stream: VideoStream, options: dict[str, str]) -> tuple[int, int] | None:
    decoder = cast(av.VideoCodecContext, av.CodecContext.create(stream.codec_context.name, "r"))
    decoder.thread_count, decoder.options = 1, dict(options)
    with av.logging.Capture():  # or the stream's own decoder would take the blame
        try:
            pictures = decoder.decode(packet)
        except av.FFmpegError:
            return None
    return (pictures[0].width, pictures[0].height) if pictures else None
