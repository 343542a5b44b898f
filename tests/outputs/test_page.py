"""The pages, in Chromium."""

import base64
import shlex
import shutil

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

import fzip
from fzip.batch.job import Outcome
from fzip.batch.summary import Row, rank, write_index
from fzip.media.writer import VideoWriter

HOSTILE = '<img src=x onerror=alert(1)> "a" & {{b}}'


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A page that must keep its console clean and stay off the network."""
    page, trouble = browser.new_page(), []
    page.on("console", lambda m: "ERR_FILE_NOT_FOUND" in m.text or trouble.append(m.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("request", lambda r: r.url.startswith(("file:", "data:")) or trouble.append(r.url))
    yield page
    page.close()
    assert not trouble


def test_it_plays_steps_switches_and_loops(page, pop_in, tmp_path):
    page.goto((pop_in.save(tmp_path) / "report.html").as_uri())
    position = page.locator("#position")
    expect(position).to_contain_text("frame 36")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("h")
    expect(page.locator("#preview")).to_be_visible()
    expect(position).to_contain_text("frame 37")
    page.locator(".loop").first.click()
    page.wait_for_function("preview.currentTime > 1.7")
    page.wait_for_function("preview.currentTime < 1.4 && !preview.paused")


def test_a_click_shows_the_exact_frame_at_a_variable_rate(page, tmp_path):
    times = np.cumsum([0, 0.04, 0.5, 0.02, 0.02, 0.9, 0.1, 0.3, 0.04])
    with VideoWriter(tmp_path / "a.mp4", (96, 64), 25) as writer:
        for index, time in enumerate(times):
            writer.write(np.full((64, 96, 3), 25 * index, np.uint8), time)
    page.goto((fzip.score(tmp_path / "a.mp4").save(tmp_path) / "report.html").as_uri())
    page.locator("#heat").click()
    width = page.locator("#timeline").bounding_box()["width"]
    for index in (6, 2, 3, 0, 4):
        x = width * times[index : index + 2].mean() / times[-1]
        page.locator("#timeline").click(position={"x": x, "y": 40})
        expect(page.locator("#position")).to_contain_text(f"frame {index}")
        page.wait_for_function("!preview.seeking")
        page.wait_for_timeout(200)
        shot = cv2.imdecode(np.frombuffer(page.locator("#preview").screenshot(), np.uint8), 0)
        assert round(shot[len(shot) // 2, shot.shape[1] // 2] / 25) == index


def test_alone_on_a_phone_it_keeps_its_evidence(page, pop_in, tmp_path):
    alone = shutil.copy(pop_in.save(tmp_path) / "report.html", tmp_path / "alone.html")
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(alone.as_uri())
    for part in ("#assessment", "#timeline", "#poster", "#alone"):
        expect(page.locator(part)).to_be_visible()
    crops = page.locator(".event").first.locator("img")
    assert crops.count() == 3 and base64.b64decode(crops.first.get_attribute("src").split(",")[1])
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert "sample_videos" not in alone.read_text()


def test_a_name_stays_text_and_the_command_repeats_the_settings(page, tmp_path, clip, llava):
    source = shutil.copy(clip, tmp_path / f"{HOSTILE}.mp4")
    folder = fzip.prune(source, 0.5, config="fast", model=llava, max_frames=3).save(tmp_path)
    page.goto((folder / "report.html").as_uri())
    expect(page.locator("h1")).to_have_text(source.name)
    expect(page.locator("#kept img")).to_have_count(3)
    assert shlex.split(page.inner_text("#command")) == [
        *("fzip", "prune", source.name, "--config", "fast"),
        *("--max-frames", "3", "--model", llava.name, "--ratio", "0.5"),
    ]
    assert str(tmp_path.parent) not in page.content()


def test_the_index_is_ranked_sortable_and_lists_failures(page, tmp_path):
    outcomes = [
        Outcome(name, "ok", "x.score-0", priority=priority, duration=1, suspicious_events=0)
        for name, priority in (("a.mp4", 0.1), ("b.mp4", 0.7))
    ]
    outcomes.append(Outcome.failure(HOSTILE, "not a video", "not_video"))
    write_index(tmp_path / "index.html", rank(map(Row.of, outcomes)))
    page.goto((tmp_path / "index.html").as_uri())
    expect(page.locator("#ranking a")).to_have_text(["b.mp4", "a.mp4"])
    page.get_by_role("button", name="Input").click()
    expect(page.locator("#ranking a")).to_have_text(["a.mp4", "b.mp4"])
    expect(page.locator("#failures")).to_contain_text(HOSTILE)
