"""The number and time of every frame, and the places to seek to, read without decoding a picture.

One packet is taken for one frame. The index stops at the first packet for which that is in doubt.
"""

import math
from array import array
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction

import av
import av.logging
import numpy as np

from fzip.media.clock import Clock
from fzip.media.container import Packet, read_packets
from fzip.media.decode import Decoder, KeyPacket, reports_damage

# These decoders can check a packet's headers and leave its picture alone.
_CHECKABLE = frozenset({"h264", "hevc", "mpeg1video", "mpeg2video", "mpeg4"})
# After a key frame these owe nothing to earlier frames, unlike GIF and many screen codecs.
_SEEKABLE = _CHECKABLE | {"av1", "ffv1", "h263", "flv1", "vp8", "vp9", "wmv1", "wmv2"}
_SEEKABLE |= {"msmpeg4v2", "msmpeg4v3"}
_MAX_LEADING_FRAMES = 16  # the longest run of B-frames that encoders write
_NOT_CODED_BYTES = 8  # an MPEG-4 packet this short is a header that says "no picture"
_FIELD_GAP = 0.75  # of the usual gap between stamps; a field that is stored alone has half of it


@dataclass
class FrameIndex:
    stamps: np.ndarray  # seconds for each frame as the decoder will give them, NaN for none
    times: np.ndarray  # as `Frame.time`
    keys: np.ndarray  # rows of a frame that is shown no sooner than the key, then its `KeyPacket`
    reaches_end: bool
    last_shown: float  # seconds
    sure: int  # how many frames, from the first, no decoded frame has contradicted

    @property
    def is_whole(self) -> bool:
        return self.reaches_end and self.sure == len(self.times)

    def key_for(self, index: int) -> tuple[int, KeyPacket] | None:
        """The last place from which decoding reaches this frame, and that place's frame."""
        row = int(np.searchsorted(self.keys[:, 0], index, "right")) - 1
        if row < 0:
            return None
        frame, *packet = self.keys[row].tolist()
        return frame, KeyPacket(*packet)

    def confirm(self, stamps: np.ndarray) -> None:
        """Against the stamps of the first frames, as they were really decoded."""
        ours = self.stamps[: len(stamps)]
        theirs = stamps[: len(ours)]
        differ = np.flatnonzero((ours != theirs) & ~(np.isnan(ours) & np.isnan(theirs)))
        self.sure = min(self.sure, int(differ[0]) if len(differ) else self.sure)
        self.reaches_end &= len(stamps) <= len(self.stamps)


def build_index(
    decoder: Decoder, first_stamp: float, fps: float, interlaced: bool, beat: Callable[[], None]
) -> FrameIndex | None:
    """None for a stream that has to be decoded from its start. It uses the decoder up."""
    time_base, codec = decoder.stream.time_base, decoder.stream.codec_context.codec
    if not time_base or not (decoder.codec in _SEEKABLE or codec.intra_only):
        return None
    scan = _Scan(decoder, beat)
    stored, keys = np.array(scan.ticks, np.int64), np.array(scan.keys, np.int64).reshape(-1, 4)
    shown = np.sort(stored)
    lost = int(np.searchsorted(shown, round(Fraction(first_stamp) / time_base)))
    shown, gaps = shown[lost:], np.diff(shown)
    if len(shown) < 2 or gaps.min() <= (_FIELD_GAP * np.median(gaps) if interlaced else 0):
        return None
    stamps = [int(ticks) * time_base.numerator / time_base.denominator for ticks in shown]
    if not decoder.has_no_pts:
        keys[:, 0] = np.searchsorted(shown, keys[:, 1])
    elif lost:
        # A reordered frame takes the stamp of the packet that pushes it out, and the last get none.
        if not len(keys) or keys[0, 0] or decoder.codec == "hevc":  # it drops leading frames early
            return None
        stamps += [math.nan] * lost * scan.reaches_end
        keys[:, 0] += _MAX_LEADING_FRAMES
    clock = Clock(fps)
    times = np.array([clock.time(None if math.isnan(stamp) else stamp) for stamp in stamps])
    last_shown = decoder.seconds(scan.last_shown) or 0.0
    return FrameIndex(np.array(stamps), times, keys, scan.reaches_end, last_shown, len(times))


class _Scan:
    """The stamps of the shown packets in stored order, and the key packets among them."""

    def __init__(self, decoder: Decoder, beat: Callable[[], None]) -> None:
        self.ticks, self.keys = array("q"), array("q")
        self.reaches_end, self.last_shown = False, 0
        self._decoder = decoder
        whole = 0  # packets before the latest key frame: no later one is shown among them
        newest = key = key_before = -math.inf
        newest_duration = 0
        for packet in self._sound_packets():
            beat()
            ticks = decoder.ticks(packet)
            if ticks is None or (packet.is_keyframe and ticks <= newest) or ticks <= key_before:
                break  # no stamps, or they start again
            if packet.is_keyframe:
                whole, key_before, key = len(self.ticks), key, ticks
                earliest = ticks if packet.dts is None else min(ticks, packet.dts)
                self.keys.extend((whole, *KeyPacket(ticks, earliest, packet.size)))
            if ticks > newest:
                newest, newest_duration = ticks, packet.duration or 0
            self.last_shown = max(newest_duration, packet.duration or 0)
            self.ticks.append(ticks)
        if not self.reaches_end:
            del self.ticks[whole:]

    def _sound_packets(self) -> Iterator[Packet]:
        """The packets that show a picture, up to the first sign of damage."""
        decoder, has_key = self._decoder, False
        codec, context = decoder.codec, decoder.stream.codec_context
        context.skip_frame = "ALL"
        packets = read_packets(decoder.container, decoder.stream)
        while True:
            with av.logging.Capture() as log:
                try:
                    packet = next(packets, None)
                    has_key = has_key or (packet is not None and packet.is_keyframe)
                    if has_key and packet is not None and codec in _CHECKABLE:
                        context.decode(packet)
                except av.FFmpegError:
                    return
            if has_key and reports_damage(log):
                return
            if packet is None:
                self.reaches_end = True
                return
            if packet.is_corrupt or (codec == "mpeg4" and packet.size <= _NOT_CODED_BYTES):
                return
            if not packet.is_discard and not _is_hidden(packet, codec):
                yield packet


def _is_hidden(packet: Packet, codec: str) -> bool:
    """VP8 and VP9 may store a picture that is only predicted from, and say so in its first byte."""
    if codec not in {"vp8", "vp9"}:
        return False
    data = memoryview(packet)
    if codec == "vp8":
        return not data[0] & 0b0001_0000  # show_frame
    is_superframe = data[-1] >> 5 == 0b110  # hidden pictures together with a shown one
    is_profile_3 = data[0] & 0b0011_0000 == 0b0011_0000  # its header has one more bit
    shows = (data[0] << is_profile_3) & 0b0000_1010  # show_existing_frame or show_frame
    return not (is_superframe or shows)
