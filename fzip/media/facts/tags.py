"""What a file's tags mean. Each reader gives `Tags`: text by a lower-case name."""

import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date, datetime

from fzip.media.facts.model import Date, Location, Stage

Tags = Mapping[str, str]

_MAKERS = ["com.apple.quicktime.make", "com.android.manufacturer", "make", "exif:make", "xmp:make"]
_MAKERS += ["mediainfo:encoded_hardware_companyname", "mediainfo:make"]
_MODELS = ["com.apple.quicktime.model", "com.android.model", "model", "exif:model", "xmp:model"]
_MODELS += ["mediainfo:encoded_hardware_name", "mediainfo:model"]
_SOFTWARE = (
    "com.apple.quicktime.software",
    "exif:software",
    "xmp:creatortool",
    "software",
    "mediainfo:encoded_application",
    "encoder",
)
_POSITIONS = "com.apple.quicktime.location.iso6709", "location", "exif:position", "mediainfo:xyz"
_WORKFLOW_TAGS = "prompt", "workflow", "comment", "description", "exif:make", "exif:model"
_WORKFLOW = re.compile(r'"(class_type|last_node_id)\\*"\s*:')  # ComfyUI's two kinds of graph
_ISO_6709 = re.compile(r"\s*([+-]\d{1,6}(?:\.\d+)?)([+-]\d{1,7}(?:\.\d+)?)")
_UNSET_DAYS = {date(1904, 1, 1), date(1970, 1, 1)}  # zero, on the clocks that containers use
# In the order in which they stand for `created`.
_DATES: dict[str, tuple[Stage, str]] = {
    "exif:datetimeoriginal": ("recorded", "EXIF DateTimeOriginal"),
    "com.apple.quicktime.creationdate": ("recorded", "QuickTime creation date"),
    "xmp:datetimeoriginal": ("recorded", "XMP DateTimeOriginal"),
    "xmp:datecreated": ("recorded", "XMP DateCreated"),
    "exif:datetimedigitized": ("written", "EXIF DateTimeDigitized"),
    "creation_time": ("written", "container creation time"),
    "date": ("recorded", "date tag"),
    "mediainfo:recorded_date": ("recorded", "recording date"),
    "video:creation_time": ("written", "video stream creation time"),
    "xmp:createdate": ("written", "XMP CreateDate"),
    "exif:datetime": ("modified", "EXIF DateTime"),
    "mediainfo:tagged_date": ("modified", "container modification time"),
    "xmp:modifydate": ("modified", "XMP ModifyDate"),
}


def device(tags: Tags) -> str | None:
    maker, model = _first(tags, _MAKERS), _first(tags, _MODELS)
    if maker and model.lower().startswith(maker.lower().split()[0]):
        maker = ""  # as in "NIKON CORPORATION" and "NIKON D70"
    return f"{maker} {model}".strip() or None


def software(tags: Tags, signing_tool: str | None) -> str | None:
    """A ComfyUI workflow is named here and declares nothing, since it may be a mere upscale."""
    has_workflow = any(_WORKFLOW.search(tags.get(name, "")) for name in _WORKFLOW_TAGS)
    names = [signing_tool, "ComfyUI (embedded workflow)" if has_workflow else None]
    names += [_first(tags, [name]) for name in _SOFTWARE]
    return "; ".join(dict.fromkeys(filter(None, names))) or None


def location(tags: Tags) -> Location | None:
    for name in _POSITIONS:
        if match := _ISO_6709.match(tags.get(name, "")):
            north, east = _degrees(match[1], digits=2), _degrees(match[2], digits=3)
            if abs(north) <= 90 and abs(east) <= 180 and (north or east):  # 0, 0 is "no fix"
                return Location(latitude=north, longitude=east)
    return None


def dates(tags: Tags) -> list[Date]:
    """Each once, though several readers may have met it."""
    found: dict[tuple[Stage, str], Date] = {}
    for name, (stage, source) in _DATES.items():
        if value := iso_date(tags.get(name, "")):
            found.setdefault((stage, value), Date(stage=stage, source=source, value=value))
    return list(found.values())


def iso_date(text: str) -> str | None:
    """With the file's own time zone, or with none. None unless it names a day."""
    text = re.sub(r"^(\d{4})[:/](\d\d)[:/]", r"\1-\2-", text.strip()).replace(" UTC", "Z")
    with suppress(ValueError):
        moment = datetime.fromisoformat(text)
        if moment.date() not in _UNSET_DAYS:
            return moment.isoformat(timespec="seconds") if ":" in text else str(moment.date())
    return None


def _first(tags: Tags, names: Iterable[str]) -> str:
    values = (tags.get(name, "").strip() for name in names)
    return next((value for value in values if value and not _WORKFLOW.search(value)), "")


def _degrees(text: str, digits: int) -> float:
    """ISO 6709 writes degrees in so many digits, then perhaps minutes and seconds in two each."""
    value = abs(float(text))
    for _ in range((len(text[1:].partition(".")[0]) - digits) // 2):
        whole, sixtieths = divmod(value, 100)
        value = whole + sixtieths / 60
    return round(-value if text[0] == "-" else value, 7)
