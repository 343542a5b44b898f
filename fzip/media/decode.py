"""Decode a stream in display order, through damage, and say which frames the damage touched."""

import logging
import re
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import av
import av.filter
import av.logging
from av.container import InputContainer
from av.video.stream import VideoStream

# Most decoders conceal damage and report it only in their log.
av.logging.set_level(av.logging.ERROR)
av.logging.set_skip_repeated(False)
logging.getLogger("libav").addHandler(logging.NullHandler())

# Logged as errors by intact files: bad side metadata, and the leading frames of an open GOP.
_HARMLESS = re.compile(r"\bSEI\b|mmco|co located POCs|APP fields|EXIF|Overread VUI|^\s*$")


@dataclass(frozen=True)
class Decoded:
    picture: av.VideoFrame
    timestamp: float | None
    damaged: bool
    interlaced: bool


class Decoder:
    """Iterates one stream. Afterwards `truncated` says whether it broke off before its end."""

    def __init__(self, container: InputContainer, stream: VideoStream, max_pixels: int) -> None:
        self._packets = container.demux(stream)
        self._stream = stream
        self._has_no_pts = container.format.name == "avi"  # FFmpeg invents them, out of order
        # One thread keeps concealment repeatable, and the log on the thread that listens to it.
        stream.codec_context.thread_count = 1
        stream.codec_context.options = {"max_pixels": str(2 * max_pixels + 2**16)}
        self.truncated = False

    def __iter__(self) -> Iterator[Decoded]:
        return _deinterlace(self._decode())

    def _decode(self) -> Iterator[Decoded]:
        # Damage spreads through prediction, until a key frame that was read after it is shown.
        damaged = healing = ended = False
        while not ended:
            with av.logging.Capture() as log:
                packet, demux_failed = self._read()
                ended = packet is None
                try:
                    pictures, failed = self._stream.codec_context.decode(packet), False
                except av.FFmpegError:
                    pictures, failed = [], True
            failed |= any(not _HARMLESS.search(message) for _, _, message in log)
            if failed or demux_failed or (packet is not None and packet.is_corrupt):
                damaged, healing, self.truncated = True, False, True
            elif packet is not None:
                healing |= packet.is_keyframe
                self.truncated = False
            for picture in pictures:
                damaged = picture.is_corrupt or (damaged and not (healing and picture.key_frame))
                yield Decoded(picture, self._timestamp(picture), damaged, picture.interlaced_frame)

    def _read(self) -> tuple["av.Packet[VideoStream] | None", bool]:
        """The next packet, None at the end, and whether the container failed."""
        try:
            return next((packet for packet in self._packets if packet.size), None), False
        except av.FFmpegError:
            return None, True
        except IndexError:  # PyAV trips over streams that appear in mid-file as it flushes
            return None, False

    def _timestamp(self, picture: av.VideoFrame) -> float | None:
        ticks = picture.dts if self._has_no_pts else picture.best_effort_timestamp
        time_base = self._stream.time_base
        return None if ticks is None or not time_base else float(ticks * time_base)


def _deinterlace(frames: Iterable[Decoded]) -> Iterator[Decoded]:
    """Weave-free frames, one out for each one in. Progressive streams never meet the filter."""
    graph: av.filter.Graph | None = None
    layout = None
    waiting: deque[Decoded] = deque()

    def filtered(graph: av.filter.Graph, picture: av.VideoFrame | None) -> Iterator[Decoded]:
        graph.vpush(picture)
        while waiting:
            try:
                result = graph.vpull()
            except (av.BlockingIOError, av.EOFError):
                return
            yield replace(waiting.popleft(), picture=result)

    for frame in frames:
        picture = frame.picture
        current = picture.width, picture.height, picture.format.name
        if graph is not None and current != layout:
            yield from filtered(graph, None)
            graph = None
        if graph is None and picture.interlaced_frame:
            graph, layout = _yadif(picture), current
        if graph is None:
            yield frame
        else:
            waiting.append(frame)
            yield from filtered(graph, picture)
    if graph is not None:
        yield from filtered(graph, None)


def _yadif(picture: av.VideoFrame) -> av.filter.Graph:
    graph = av.filter.Graph()
    source = graph.add(
        "buffer",
        f"video_size={picture.width}x{picture.height}:pix_fmt={picture.format.name}:time_base=1/1"
        f":colorspace={picture.colorspace}:range={picture.color_range}",
    )
    graph.link_nodes(source, graph.add("yadif", "deint=interlaced"), graph.add("buffersink"))
    graph.configure()
    return graph
