"""The tags of a still image, by Pillow: EXIF, XMP, and a PNG's text."""

import warnings
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

# By codec. A plugin's own class is used so that the limit on pixels is fzip's and not Pillow's.
_PLUGINS = {
    "mjpeg": ("PIL.JpegImagePlugin", "JpegImageFile"),
    "png": ("PIL.PngImagePlugin", "PngImageFile"),
    "apng": ("PIL.PngImagePlugin", "PngImageFile"),
    "tiff": ("PIL.TiffImagePlugin", "TiffImageFile"),
    "webp": ("PIL.WebPImagePlugin", "WebPImageFile"),
    "av1": ("PIL.AvifImagePlugin", "AvifImageFile"),
    "hevc": ("pillow_heif", "HeifImageFile"),
}
_ZONES = {
    "datetime": "offsettime",
    "datetimeoriginal": "offsettimeoriginal",
    "datetimedigitized": "offsettimedigitized",
}


def picture_tags(path: Path, codec: str) -> dict[str, str]:
    if codec not in _PLUGINS:
        return {}
    from PIL.ExifTags import IFD, TAGS

    module, plugin = _PLUGINS[codec]
    with (
        warnings.catch_warnings(action="ignore"),  # Pillow warns of each tag that it leaves out
        getattr(import_module(module), plugin)(path) as image,
    ):
        exif = image.getexif()  # first, since this finds the text that follows a PNG's pixels
        named = {str(name).lower(): value for name, value in image.info.items()}
        for number, value in {**exif, **exif.get_ifd(IFD.Exif)}.items():
            named[f"exif:{TAGS.get(number, '').lower()}"] = value
        named["exif:position"] = _position(exif.get_ifd(IFD.GPSInfo))
    tags = {name: _text(value) for name, value in named.items() if isinstance(value, str | bytes)}
    for moment, zone in _ZONES.items():
        if f"exif:{moment}" in tags:
            tags[f"exif:{moment}"] += tags.get(f"exif:{zone}", "").strip(" :")
    return tags


def _text(value: str | bytes) -> str:
    text = value.decode(errors="replace") if isinstance(value, bytes) else value
    return text.replace("\0", "")  # fields are padded with them


def _position(gps: Mapping[int, Any]) -> str | None:
    """As ISO 6709, which is how videos give it."""
    from PIL.ExifTags import GPS

    def signed(value: int, side: int) -> float:
        degrees = sum(float(part) / 60**place for place, part in enumerate(gps[value]))
        return -degrees if _text(gps.get(side, "")).upper().startswith(("S", "W")) else degrees

    if not all(isinstance(gps.get(tag), tuple) for tag in (GPS.GPSLatitude, GPS.GPSLongitude)):
        return None
    north = signed(GPS.GPSLatitude, GPS.GPSLatitudeRef)
    return f"{north:+.7f}{signed(GPS.GPSLongitude, GPS.GPSLongitudeRef):+.7f}"
