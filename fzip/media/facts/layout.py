"""How a container is laid out, by PyAV: its tags, its streams, and which frames it shows."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import av
import av.logging
import numpy as np
from av.container import InputContainer
from av.stream import Disposition, Stream
from av.video.stream import VideoStream

from fzip.media.container import _NO_OTHER_SOURCES, Packet, _NamelessFile, is_heif, video_streams
from fzip.media.decode import reports_damage
from fzip.media.facts.model import Track

# Without a table of frames the packets are read, up to a fraction of a second's work.
_MAX_PACKETS, _MAX_BYTES = 50_000, 2**28
_STATED_END = re.compile(
    r"(\d{1,4}):(\d\d):(\d\d(?:\.\d+)?)"
)  # a Matroska stream has only this tag
_ENTRY = np.dtype([("start", "i8"), ("size", "i8"), ("key", "?"), ("hidden", "?")])


@dataclass
class Layout:
    format: str = ""  # FFmpeg's name for it
    is_image: bool = False
    tags: dict[str, str] = field(default_factory=dict)
    tracks: list[Track] = field(default_factory=list)
    picture: Track | None = None  # the one of them that is examined
    keys: np.ndarray = field(default_factory=lambda: np.zeros(0, bool))  # for each shown frame
    whole: bool = True  # whether `keys` goes to the end of the file
    hidden: int = 0  # frames that are stored and never shown
    truncated: bool = False


def read_layout(path: Path, stream_number: int) -> Layout:
    with _opened(path) as container:
        stream, name = video_streams(container)[stream_number], container.format.name
        tags = {key.lower(): value for key, value in container.metadata.items()}
        tags |= {f"video:{key.lower()}": value for key, value in stream.metadata.items()}
        is_image = name.endswith("_pipe") or name in {"apng", "mjpeg"} or is_heif(container)
        layout = Layout(name.partition(",")[0], is_image, tags)
        ends: dict[int, float] = {}
        if layout.format == "mov" and not is_image:
            _read_table(layout, stream, path.stat().st_size)
        elif not is_image:
            ends = _read_packets(layout, container, stream)
        layout.tracks = [_track(s, ends.get(s.index), is_image) for s in container.streams]
        layout.picture = layout.tracks[stream.index]
    return layout


@contextmanager
def _opened(path: Path) -> Iterator[InputContainer]:
    options = _NO_OTHER_SOURCES | {"export_xmp": "1"}
    with (
        _NamelessFile(path) as file,
        av.open(file, "r", container_options=options, metadata_errors="replace") as container,
    ):
        yield container


def _read_table(layout: Layout, stream: VideoStream, file_bytes: int) -> None:
    """An MP4's header lists every frame, and FFmpeg has applied the edit list to it."""
    entries = ((e.pos, e.size, e.is_keyframe, e.is_discard) for e in stream.index_entries)
    table = np.fromiter(entries, _ENTRY)
    shown = table[~table["hidden"]]
    layout.keys = shown["key"]
    layout.hidden = max(0, max(stream.frames, _frames_in(table)) - _frames_in(shown))
    layout.truncated = bool((shown["start"] + shown["size"] > file_bytes).any())


def _frames_in(table: np.ndarray) -> int:
    """Two edits may list one frame twice."""
    return len(np.unique(table["start"]))


def _read_packets(
    layout: Layout, container: InputContainer, stream: VideoStream
) -> dict[int, float]:
    """Returns the second at which each stream ends, if the end was reached."""
    keys, ends, size = [], dict[int, float](), 0
    for number, packet in enumerate(_packets(container)):
        if packet is None:
            layout.truncated = True
            break
        if number >= _MAX_PACKETS or (size := size + packet.size) > _MAX_BYTES:
            layout.whole = False
            break
        if packet.stream_index == stream.index:
            keys.append(packet.is_keyframe)
            layout.truncated = packet.is_corrupt
        if (ticks := packet.pts or packet.dts) and packet.time_base:
            end = float((ticks + (packet.duration or 0)) * packet.time_base)
            ends[packet.stream_index] = max(end, ends.get(packet.stream_index, end))
    layout.truncated &= layout.whole
    # Frames count from the first key frame, since none before it can be decoded.
    layout.keys = np.array(keys[keys.index(True) :] if True in keys else keys, bool)
    return ends if layout.whole else {}


def _packets(container: InputContainer) -> Iterator[Packet | None]:
    """Those of every stream, and then None if the file breaks off."""
    packets = (packet for packet in container.demux() if packet.size)
    while True:
        with av.logging.Capture() as log:
            try:
                packet, failed = next(packets, None), False
            except (av.FFmpegError, IndexError) as error:  # PyAV trips over a stream in mid-file
                packet, failed = None, isinstance(error, av.FFmpegError)
        if packet is None:
            break
        yield packet
    if failed or reports_damage(log):
        yield None


def _track(stream: Stream, end: float | None, is_image: bool) -> Track:
    def seconds(ticks: int | None) -> float | None:
        if ticks is None or not stream.time_base or is_image:
            return None
        return round(float(ticks * stream.time_base), 3)

    start, context = seconds(stream.start_time), stream.codec_context
    if end is None and (stated := _STATED_END.fullmatch(stream.metadata.get("DURATION", ""))):
        end = 3600 * int(stated[1]) + 60 * int(stated[2]) + float(stated[3])
    shape = ("width", "height", "sample_rate", "channels")
    return Track(
        type="cover" if Disposition.attached_pic in stream.disposition else stream.type,
        codec=context.codec.canonical_name if context else None,
        start=start,
        duration=seconds(stream.duration) if end is None else round(end - (start or 0), 3),
        **{name: getattr(context, name, None) or None for name in shape},
    )
