"""The tags that MediaInfo finds and FFmpeg does not, such as the encoder's name in the stream."""

import json
from pathlib import Path


def mediainfo_tags(path: Path, stream: int) -> dict[str, str]:
    """Those of the file, and the encoder of its `stream`th video stream."""
    from pymediainfo import MediaInfo

    with path.open("rb") as file:
        text = MediaInfo.parse(file, output="JSON", full=False, parse_speed=0)
    tracks = (json.loads(text, strict=False).get("media") or {}).get("track", [])
    general = next((track for track in tracks if track["@type"] == "General"), {})
    found = general | general.get("extra", {})
    for video in [track for track in tracks if track["@type"] == "Video"][stream : stream + 1]:
        found["video_encoder"] = video.get("Encoded_Library")
    return {f"mediainfo:{k.lower()}": value for k, value in found.items() if isinstance(value, str)}
