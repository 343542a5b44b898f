"""What a report says, in Chromium."""

import shlex
import shutil
from dataclasses import replace

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect

import fzip
from fzip.common.progress import Monitor
from fzip.common.spool import Derived
from fzip.judgement.events import Check, Event
from fzip.outputs import layers
from fzip.outputs.folder import OUTPUTS
from fzip.outputs.save import save
from tests.outputs.browsing import HOSTILE, PHONE, at_frame, cut_off, open_report
from tests.support import SAMPLES, pixels

COLOURED = """() => { const map = document.getElementById("map"), columns = [];
  const c = new OffscreenCanvas(map.width, map.height), copy = c.getContext("2d");
  copy.drawImage(map, 0, 0);
  const pixels = copy.getImageData(0, 0, c.width, c.height).data;
  for (let i = 3; i < pixels.length; i += 4) if (pixels[i]) columns.push((i >> 2) % c.width);
  return columns.length ? columns.reduce((a, b) => a + b) / columns.length / c.width : null; }"""


def test_a_lane_crosses_its_threshold_just_where_the_event_is(page, popped, pop_in):
    open_report(page, popped)
    (event,) = (event for event in pop_in.events if event.suspicious)
    ran = {name for name, check in pop_in.report["checks"].items() if check["status"] == "ran"}
    assert set(page.locator(".lane > span:first-child").all_inner_texts()) == {*ran, "key frames"}
    lane = page.locator(f"[data-lane={event.examiner}]")
    expect(lane.locator(".peak")).to_contain_text(f"{event.strength:.1f}")
    bar, line = (
        lane.locator(part).evaluate(
            "e => { const { x, y, width } = e.getBBox(); return [x + width / 2, y]; }"
        )
        for part in (".over", ".threshold")
    )
    assert bar[0] == pytest.approx(1000 * 36 / 71, abs=1) and bar[1] < line[1]
    expect(page.locator(".lane .over")).to_have_count(1)
    expect(page.locator("#lanes")).to_contain_text("time")
    expect(page.locator("#lane-key")).to_contain_text("twice its threshold")


def test_it_lists_the_file_the_checks_and_the_settings(page, popped):
    open_report(page, popped)
    expect(page.locator("#file")).to_be_in_viewport()
    expect(page.locator("#file")).to_contain_text("Credentials")
    expect(page.locator(".innocent")).to_contain_text("lamp")
    expect(page.locator("#checks")).to_contain_text("Skipped: the file has no sound")
    expect(page.locator("#checks tr", has_text="frozen")).to_contain_text("Ran: nothing to review")
    assert not set("{}[]'") & set(page.text_content("#settings"))
    expect(page.locator("#index-link")).to_be_hidden()  # a single input has no index
    assert "sample_videos" not in popped.read_text()


def test_an_unknown_examiner_gets_a_lane_a_map_and_words(page, pop_in, tmp_path, monkeypatch):
    monkeypatch.setattr(layers, "_MAX_TILES", 30)  # as in a long clip
    analysis, heat = pop_in._analysis, np.zeros((72, 32, 32), np.float32)
    heat[34:38, :, :8] = 99
    rarity = "This kind was at least as strong once in 9 minutes of ordinary video."
    known = replace(next(event for event in pop_in.events if event.suspicious), rarity=rarity)
    whole = Event("odd_file", True, 0, 71, 0, 71 / 24, None, 9.0, HOSTILE, examiner="new")
    check = Check(status="ran", reason=None, score=0.25, looks_for="oddness", version=1)
    judgement = replace(
        analysis.judgement,
        maps={"new": Derived(72, heat.__getitem__)},
        lanes=analysis.judgement.lanes | {"new": np.full(72, 9.0)},
    )
    changes = {"events": [whole, known], "checks": analysis.report.checks | {"new": check}}
    changed = replace(
        analysis, judgement=judgement, report=analysis.report.model_copy(update=changes)
    )
    save(changed, tmp_path / "a", OUTPUTS, Monitor(), replace=False)
    open_report(page, tmp_path / "a/report.html")
    at_frame(page, 36)  # since no frame shows the stronger event
    expect(page.locator(".event").first).to_contain_text("the whole input")
    expect(page.locator(".event").first).to_contain_text(HOSTILE)
    expect(page.locator(".strength").last).to_contain_text(rarity)
    expect(page.locator("[data-lane=new] .over")).to_have_count(1)
    expect(page.locator("#checks")).to_contain_text("1 event to review; its own score 0.25")
    page.select_option("#layer", "Examiner: new")
    page.wait_for_function(f"() => {{ const x = ({COLOURED})(); return x && x < 0.2; }}")
    expect(page.locator("#legend")).to_contain_text("highest of 3 frames")


@pytest.mark.parametrize("real", [False, True])
def test_a_clean_still_does_not_glow(page, tmp_path, request, real):
    source = tmp_path / "still.png"
    cv2.imwrite(str(source), pixels(SAMPLES / "clean.mp4")[0, ..., ::-1])
    if real:
        source = request.getfixturevalue("footage") / "provenance/exif_gps.jpg"
    folder = fzip.score(source).save(tmp_path)
    assert np.array_equal(pixels(folder / "overlay.png"), pixels(folder / "preview.png"))
    page.set_viewport_size(PHONE)
    open_report(page, folder / "report.html")
    assert page.evaluate(COLOURED) is None and not cut_off(page)
    assert not real or "NIKON" in page.inner_text("#file")
    page.select_option("#layer", "Most unusual parts")
    page.wait_for_function(COLOURED)
    expect(page.locator("#legend")).to_contain_text("something always glows")


def test_it_prints_the_frame_of_the_event_and_the_notes(page, popped):
    open_report(page, popped)
    page.fill(".event textarea", "A lamp.")
    page.click("#timeline", position={"x": 5, "y": 5})
    page.emulate_media(media="print")
    expect(page.locator("#caption")).to_have_text("Region appears: frame 36 at 0:01.50.")
    for part in ("#poster", "#caption", ".event .note", "#lanes", "#checks", "#command"):
        expect(page.locator(part).first).to_be_visible()
    expect(page.locator(":is(button, video, textarea):visible")).to_have_count(0)


def test_alone_on_a_phone_it_still_plays(page, popped, tmp_path):
    page.set_viewport_size(PHONE)
    open_report(page, shutil.copy(popped, tmp_path / "alone.html"))
    page.evaluate("document.querySelectorAll('details').forEach((each) => each.open = true)")
    assert not cut_off(page)
    expect(page.locator(".event").first.locator("img")).to_have_count(3)
    page.locator(".loop").first.click()
    expect(page.locator("#screen")).to_be_in_viewport(ratio=0.9)


def test_without_pictures_it_keeps_the_rest(page, pop_in, tmp_path):
    page.goto((pop_in.save(tmp_path, outputs="page") / "report.html").as_uri())
    page.get_by_role("button", name="Dismissed").first.click()
    expect(page.locator("#tally")).to_have_text("Events: 1 dismissed.")
    expect(page.locator("#lanes")).to_be_visible()
    expect(page.locator("img, video")).to_have_count(0)


def test_a_prune_page_leads_with_what_is_kept_and_covered(page, tmp_path, clip, llava):
    source = shutil.copy(clip, tmp_path / f"{HOSTILE}.mp4")
    folder = fzip.prune(source, 0.5, config="fast", model=llava, max_frames=3).save(tmp_path)
    page.set_viewport_size(PHONE)
    open_report(page, folder / "report.html")
    expect(page.locator("h1")).to_have_text(source.name)
    expect(page.locator("#kept b")).to_have_text(["50%", "3 of 12"])
    expect(page.locator("#kept b").last).to_be_in_viewport()
    expect(page.locator("header")).not_to_contain_text("12 frames")
    assert page.get_attribute(".taken", "d").count("M") == page.locator("#kept img").count() == 3
    page.wait_for_function(COLOURED)
    assert not cut_off(page) and str(tmp_path.parent) not in page.content()
    assert shlex.split(page.inner_text("#command")) == [
        *("fzip", "prune", source.name, "--config", "fast"),
        *("--max-frames", "3", "--model", llava.name, "--ratio", "0.5"),
    ]
