"""When, where and with what, as cameras and programs write it."""

import json

import pillow_heif
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from PIL.ExifTags import GPS, IFD, Base

import fzip
from fzip.media.facts import gather, tags
from fzip.media.facts.untrusted import MAX_CHARACTERS, tame
from tests.support import tagged

APPLE = "com.apple.quicktime."


def xmp(source_type):
    return (
        '<x:xmpmeta xmlns:x="adobe:ns:meta/">'
        '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#">'
        '<rdf:Description xmlns:ext="http://iptc.org/std/Iptc4xmpExt/2008-02-29/" '
        f'ext:DigitalSourceType="http://cv.iptc.org/newscodes/digitalsourcetype/{source_type}"/>'
        "</rdf:RDF></x:xmpmeta>"
    ).encode()


def test_the_published_files(footage):
    camera = fzip.inspect(footage / "provenance/exif_gps.jpg")
    assert (camera["created"], camera["device"]) == ("2008-10-22T16:28:39", "NIKON COOLPIX P6000")
    assert camera["location"] == pytest.approx({"latitude": 43.467448, "longitude": 11.885127})
    shared = fzip.inspect(footage / "provenance/exif_gps.jpg", location=False)
    assert shared == camera | {"location": None, "location_withheld": True}
    comfy = fzip.inspect(footage / "provenance/comfy_workflow.mp4")
    assert "ComfyUI" in comfy["software"] and comfy["container"] == "WebM"


def test_what_is_absent_is_null(clip):
    facts = fzip.inspect(clip)
    assert [facts[key] for key in ("created", "location", "device", "credentials")] == [None] * 4
    assert facts["declares_generated"] is False and "absence means nothing" in facts["caveat"]
    assert (facts["brand"], facts["streams"][0]["codec"]) == ("isom", "h264")
    assert facts["encoder"].startswith("x264")


@pytest.mark.parametrize("suffix", [".mp4", ".mov", ".mkv"])
def test_a_video(tmp_path, clip, suffix):
    written = {"location": "-33.8584+151.2945/", "creation_time": "2021-03-04T05:06:07Z"}
    facts = fzip.inspect(tagged(clip, tmp_path / f"a{suffix}", written, ""))
    assert facts["created"] == "2021-03-04T05:06:07+00:00"
    assert facts["location"] == pytest.approx({"latitude": -33.8584, "longitude": 151.2945})


def test_a_phone_gives_its_own_zone(tmp_path, clip):
    written = {
        f"{APPLE}make": "Apple",
        f"{APPLE}model": "iPhone 15",
        f"{APPLE}creationdate": "2024-05-01T10:00:00-0700",
        f"{APPLE}location.ISO6709": "+37.3349-122.0090+020.000/",
        "creation_time": "2024-05-01T17:00:00Z",
    }
    facts = fzip.inspect(tagged(clip, tmp_path / "a.mov", written))
    assert (facts["device"], facts["created"]) == ("Apple iPhone 15", "2024-05-01T10:00:00-07:00")
    assert facts["location"]["longitude"] == -122.009 and not facts["inconsistencies"]


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".avif", ".heic"])
def test_a_still(tmp_path, suffix):
    exif = Image.Exif()
    exif[Base.Make], exif[Base.Model] = "Canon", "Canon EOS R"
    exif[IFD.Exif] = {
        Base.DateTimeOriginal: "2020:01:02 03:04:05",
        Base.OffsetTimeOriginal: "+09:00",
    }
    exif[IFD.GPSInfo] = {GPS.GPSLatitudeRef: "S", GPS.GPSLatitude: (12.0, 30.0, 0.0)} | {
        GPS.GPSLongitudeRef: "W",
        GPS.GPSLongitude: (45.0, 15.0, 36.0),
    }
    picture = Image.new("RGB", (64, 64))
    picture = pillow_heif.from_pillow(picture) if suffix == ".heic" else picture
    picture.save(tmp_path / f"a{suffix}", exif=exif.tobytes())
    facts = fzip.inspect(tmp_path / f"a{suffix}")
    assert (facts["device"], facts["created"]) == ("Canon EOS R", "2020-01-02T03:04:05+09:00")
    assert facts["location"] == {"latitude": -12.5, "longitude": -45.26}


def test_a_tiled_still_is_one_picture(cases):
    (picture,) = fzip.inspect(cases / "09-tiled.heic")["streams"]
    assert (picture["width"], picture["height"]) == (480, 320)


@pytest.mark.parametrize(
    ("source_type", "declared"),
    [
        ("trainedAlgorithmicMedia", True),
        ("compositeWithTrainedAlgorithmicMedia", True),
        ("algorithmicallyEnhanced", False),
        ("digitalCapture", False),
    ],
)
def test_the_digital_source_type(tmp_path, source_type, declared):
    Image.new("RGB", (64, 64)).save(tmp_path / "a.jpg", xmp=xmp(source_type))
    words = [each["words"] for each in fzip.inspect(tmp_path / "a.jpg")["declarations"]]
    assert words == [source_type] * declared


@pytest.mark.parametrize(
    ("written", "declared"),
    [
        ({"AIGC": '{"Label":"1","ContentProducer":"Studio"}'}, True),
        ({"comment": json.dumps({"AIGC": '{"Label":"2"}'})}, True),
        ({"AIGC": '{"Label":"0"}'}, False),
        ({"comment": "A talk about AIGC and trainedAlgorithmicMedia"}, False),
        ({"prompt": '{"1": {"class_type": "ImageUpscale"}}'}, False),
    ],
)
def test_only_a_label_declares(tmp_path, clip, written, declared):
    facts = fzip.inspect(tagged(clip, tmp_path / "a.mp4", written))
    assert facts["declares_generated"] is declared
    assert ("ComfyUI" in facts["software"]) is ("prompt" in written)


@pytest.mark.parametrize(
    ("text", "place"),
    [
        ("+4030-07515/", (40.5, -75.25)),
        ("+403036.0-0751536.0+10/", (40.51, -75.26)),
        ("+00.0000+000.0000/", None),
        ("+95.0+010.0/", None),
    ],
)
def test_the_forms_of_a_position(text, place):
    found = tags.location({"location": text})
    assert (found and (found.latitude, found.longitude)) == place


def test_a_broken_tag_costs_no_other(tmp_path):
    exif = Image.Exif()
    exif[Base.Model], exif[Base.DateTime] = "Camera", "0000:00:00 00:00:00"
    Image.new("RGB", (64, 64)).save(tmp_path / "a.jpg", exif=exif, xmp=b"<x><unclosed>")
    facts = fzip.inspect(tmp_path / "a.jpg")
    assert (facts["device"], facts["created"]) == ("Camera", None)
    assert [part.partition(":")[0] for part in facts["unread"]] == ["XMP"]


NAMES = [*tags._DATES, *tags._POSITIONS, *tags._MAKERS, *tags._MODELS, "aigc", "xmp", "comment"]
EXTREMES = ["0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "+999999+9999999", " "]


@given(
    st.dictionaries(st.sampled_from(NAMES), st.text() | st.sampled_from(EXTREMES)), st.booleans()
)
def test_no_tag_is_an_error(clip, written, location):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(gather, "mediainfo_tags", lambda *_: written)
        assert json.dumps(fzip.inspect(clip, location=location), allow_nan=False)


@given(st.text(), st.integers(1, 500))
def test_text_is_capped_and_holds_no_control_character(text, repeats):
    tamed = tame(text * repeats, location=True)
    assert len(tamed) <= MAX_CHARACTERS and min(tamed, default=" ") >= " "


@pytest.mark.parametrize(
    "text",
    ["+48.8584+002.2945/", "48.85, 2.29", "48°51'30\"N 2°17'40\"E", "48,51.50N", "lat=48.8584"],
)
def test_a_position_in_free_text_is_withheld(text):
    assert "48" not in tame(f"Camera at {text}", location=False)


@pytest.mark.parametrize("text", ["Transfer 1.1 W", "Lavf60.16.100", "2024-05-01T10:00:00-07:00"])
def test_a_version_or_a_date_is_not(text):
    assert tame(text, location=False) == text
