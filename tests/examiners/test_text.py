"""Watermarks and leads: texts alone, then pictures that the real OCR reads."""

import weakref
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageDraw, ImageFont, ImageOps

import fzip
from fzip.common.geometry import WHOLE_FRAME, Box
from fzip.config import load_config
from fzip.examiners.text.examiner import Marks, read_marks
from fzip.examiners.text.leads import find_leads
from fzip.examiners.text.lines import Orientation, TextLine, read_text
from fzip.examiners.text.makers import known_makers
from fzip.features.frame_cache import FrameCache
from fzip.features.video import VideoFeatures
from fzip.media.reader import Video
from fzip.models import ocr
from tests.support import SAMPLES, pixels

SIZE = (400, 224)
SCENE = Image.fromarray(pixels(SAMPLES / "clean.mp4")[0] // 2).resize(SIZE)
BOTTOM_RIGHT = (390, 214)


def drawn(text, place=BOTTOM_RIGHT, anchor="rs", colour="white", size=14, plate=None, on=SCENE):
    pen, font = ImageDraw.Draw(image := on.copy()), ImageFont.load_default(size)
    if plate:
        pen.rectangle(pen.textbbox(place, text, font, anchor, stroke_width=4), plate)
    pen.text(place, text, colour, font, anchor)
    return image


def features_of(path):
    return VideoFeatures.of_file(Video(path, sequence=path.is_dir()), load_config())


@pytest.fixture
def makers_in(tmp_path):
    def makers(*images, footage=WHOLE_FRAME):
        for number, image in enumerate(images):
            image.save(tmp_path / f"{number}.png")
        features = features_of(tmp_path if images[1:] else tmp_path / "0.png")
        marks, lines = read_marks(replace(features, footage=footage))
        assert lines, "the text was not read, so its absence from the marks shows nothing"
        return [mark.maker for mark in marks]

    return makers


def line(text, index=0, confidence=1.0):
    characters = ocr.Characters(text, [confidence] * len(text), [0.5] * len(text))
    return TextLine(characters, Orientation.UPRIGHT, Box(0, 0, 0.5, 0.1), index, index, np.zeros(0))


@pytest.mark.parametrize(
    ("text", "makers"),
    [
        ("O KLING Al 1.6 PRO", ["Kling"]),
        ("可灵AI 3.0", ["Kling"]),
        ("MINIMAX | hailuo AI", ["Hailuo"]),
        ("● Šora", ["Sora"]),
        ("Pika.art", ["Pika"]),
        ("Kling AI raises prices", []),
        ("King AI", []),
        ("Runway 27", []),
        ("Sora Tanaka", []),
        ("Pluma", []),
        ("veo", []),
        ("Metal", []),
    ],
)
def test_a_mark_is_a_name_and_nothing_else(text, makers):
    assert [m.name for m in known_makers() if m.is_named_by(text) or m.has_word(text)] == makers


LOOKS = {
    "tiny": (drawn("Veo", size=9), ["Veo"]),
    "at the top": (drawn("LUMA", (390, 20)), ["Luma"]),
    "mirrored": (ImageOps.mirror(drawn("KLING AI")), ["Kling"]),
    "sign": (drawn("runway", plate="navy"), []),
    "yellow": (drawn("runway", colour="yellow"), []),
    "black": (drawn("runway", colour="black", on=Image.new("RGB", SIZE, "white")), []),
    "title": (drawn("runway", size=40), []),
    "headline": (drawn("KLING AI", (200, 112), "mm"), []),
    "name tag": (drawn("Sora", (10, 214), "ls"), []),
    "job title": (drawn("Sora", on=drawn("Head of sales", (390, 196))), []),
}


@pytest.mark.parametrize("look", LOOKS)
def test_a_mark_is_told_by_its_place_and_look(makers_in, look):
    image, makers = LOOKS[look]
    assert makers_in(image) == makers


def test_a_wandering_mark_in_a_still_is_told_by_its_emblem(makers_in):
    image = drawn("Sora", (44, 112), "lm", size=16)
    ImageDraw.Draw(image).circle((28, 112), 10, "white")
    assert makers_in(image) == ["Sora"]


def test_a_sign_that_passes_the_corner_is_no_mark(makers_in):
    assert makers_in(*(drawn("runway", (x, 214)) for x in (390, 300, 210))) == []


def test_a_mark_is_sought_in_the_footage_of_a_post(makers_in):
    post = Image.new("RGB", (400, 600), "white")
    post.paste(drawn("Veo", size=10), (0, 150))
    assert makers_in(post, footage=Box(0, 150 / 600, 1, 374 / 600)) == ["Veo"]


def test_a_mark_is_sought_in_the_bars_too(makers_in):
    assert makers_in(drawn("KLING AI"), footage=Box(0, 0.2, 1, 0.8)) == ["Kling"]


@pytest.mark.parametrize(
    ("name", "maker"), [("mark-in-corner", "Kling"), ("mark-moves", "Sora"), ("no-mark", None)]
)
def test_the_shared_marks(cases, name, maker):
    events = fzip.score(cases / f"75-{name}.mp4", examiners="marks").events
    assert [event.kind for event in events] == (["generator_mark"] if maker else [])
    assert all(event.suspicious and event.box and maker in event.explanation for event in events)


def test_a_frame_is_read_once_for_all_who_ask(monkeypatch):
    cache = FrameCache(Video(SAMPLES / "clean.mp4"), 640)
    assert read_text(cache, [0]) == []
    monkeypatch.delattr(ocr, "find_lines")
    assert read_text(cache, [0]) == []


def test_a_video_that_is_kept_does_not_keep_the_frames_that_were_read(tmp_path):
    drawn("KLING AI").save(path := tmp_path / "marked.png")
    kept = FrameCache(Video(path), 640)
    frame = weakref.ref(read_text(kept, [0])[0].frame)
    read_text(FrameCache(Video(path), 640), [0])
    assert frame() is None


@pytest.mark.parametrize(
    ("text", "leads"),
    [
        ("@made_up.news24.", [("@made_up.news24", "handle")]),
        ("tips@example.org", [("tips@example.org", "address")]),
        ("https://example.museum/a?b=1,", [("https://example.museum/a?b=1", "address")]),
        ("2024-01-12 18:23:41", [("2024-01-12", "date")]),
        ("31.05.2024 Fri", [("31.05.2024", "date")]),
        ("May 3rd, 2019", [("May 3rd, 2019", "date")]),
        ("2024年5月1日", [("2024年5月1日", "date")]),
        ("See t.me/abc", [("t.me/abc", "address")]),
        ("Share it.It is true", [("Share it.It is true", "caption")]),
        ("Filmed by @ann", [("@ann", "handle"), ("Filmed by @ann", "caption")]),
        ("3-1 45:10", []),
    ],
)
def test_the_leads_in_a_line(text, leads):
    assert [(lead.text, lead.kind) for lead in find_leads([line(text)], SIZE)] == leads


def test_each_text_is_one_lead_in_its_surest_reading():
    readings = [line("mple.co"), line("bcean.example.com", 1, 0.9), line("ocean.example.com", 2)]
    (lead,) = find_leads([*readings, line("ocean.example.com", 3)], SIZE)
    assert (lead.text, lead.time, lead.box) == ("ocean.example.com", 2, (0, 0, 200, 22))


@pytest.mark.parametrize(
    ("name", "lead"),
    [
        ("70-reel-in-template", ("@made_up_news24", "handle", False)),
        ("71-in-a-feed", ("This is from 2019.", "caption", False)),
        ("73-mirrored-watermark", ("oceanfilms.example.com", "address", True)),
    ],
)
def test_the_shared_leads(cases, name, lead):
    leads = Marks(load_config()).examine(features_of(cases / f"{name}.mp4")).leads
    same_kind = [(each.text, each.kind, each.mirrored) for each in leads if each.kind == lead[1]]
    assert lead in same_kind and (lead[1] == "caption" or len(same_kind) == 1)
