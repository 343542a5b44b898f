"""`fzip compare`, and its page in Chromium."""

import json
import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

import fzip
from fzip.batch.inputs import expand
from tests.support import SAMPLES, cli, ffmpeg, json_lines, make_clip

CLEAN = SAMPLES / "clean.mp4"
HOSTILE = '<img src=x onerror=alert(1)> "a" & {{b}} [red].mp4'


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    """Frames 12-21 are gone, and from frame 36 on there is a stone."""
    path = tmp_path_factory.mktemp("copy") / HOSTILE
    filters = "select='not(between(n,12,21))',setpts=N/24/TB,scale=320:180"
    ffmpeg("-i", SAMPLES / "pop_in.mp4", "-vf", filters, path)
    return path


@pytest.fixture(scope="module")
def result(copy):
    return fzip.compare(CLEAN, copy)


def test_the_line_the_report_and_the_function_agree(tmp_path, copy, result):
    run = cli("compare", CLEAN, copy, "-o", tmp_path, "--json")
    (line,), (folder,) = json_lines(run.stdout), tmp_path.iterdir()
    assert run.returncode == 0 and line["related"] and line["output_dir"] == str(folder)
    assert [(d["kind"], d["a"], d["b"], bool(d["box"])) for d in line["differences"]] == [
        ("removed", [12, 21], None, False),
        ("changed", [36, 71], [26, 61], True),
    ]
    assert json.loads((folder / "report.json").read_text()) == result.report
    assert result.report.items() <= line.items()
    assert expand([str(tmp_path)], sequence=False) == []


def test_the_summary_needs_no_torch(tmp_path, copy):
    command = [sys.executable, "-X", "importtime", "-m", "fzip", "compare", CLEAN, copy]
    run = subprocess.run([*command, "-o", tmp_path], capture_output=True, text=True, check=True)
    assert "torch" not in {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    for words in (HOSTILE, "scaled to 50%", "0:00.50  removed (A 12-21)", "report.html"):
        assert words in run.stdout


def test_a_bad_input_fails_as_it_does_elsewhere(tmp_path, clip):
    (bad := tmp_path / "bad.mp4").write_text("not a video")
    run = cli("compare", clip, bad, "-o", tmp_path / "out", "--json")
    with pytest.raises(fzip.InputError) as caught:
        fzip.inspect(bad)
    (line,) = json_lines(run.stdout)
    assert (run.returncode, line["status"], line["error_code"]) == (1, "error", caught.value.code)
    assert run.stderr == f"fzip: error: {caught.value}\n" and not (tmp_path / "out").exists()
    assert cli("compare", clip).returncode == 2
    with pytest.raises(fzip.InputError, match="--max-length"):
        fzip.compare(clip, clip, max_length=3)


def test_a_truncated_copy_is_partial(tmp_path):
    whole = make_clip(tmp_path / "a.mp4", "-movflags +faststart", frames=40)
    (cut := tmp_path / "b.mp4").write_bytes(whole.read_bytes()[: whole.stat().st_size * 3 // 4])
    run = cli("compare", whole, cut, "-o", tmp_path, "--json")
    assert run.returncode == 1 and json_lines(run.stdout)[0]["status"] == "partial"
    assert "B is truncated" in run.stderr


def test_identical_unrelated_and_still_inputs_each_get_a_page(tmp_path, clip):
    ffmpeg("-i", CLEAN, "-frames:v", 1, still := tmp_path / "still.png")
    pairs = {"identical": (clip, clip), "unrelated": (still, clip), "byte": (still, still)}
    for words, pair in pairs.items():
        assert words in (fzip.compare(*pair).save(tmp_path) / "report.html").read_text()


@pytest.fixture
def page():
    """A page that must raise no error and stay off the network."""
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        page, trouble = playwright.chromium.launch(executable_path=chromium).new_page(), []
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or trouble.append(r.url))
        yield page
    assert not trouble


def test_the_page_plays_the_two_in_step_and_jumps(page, result, tmp_path):
    def right_half():
        page.wait_for_function("!both.seeking")
        shot = cv2.imdecode(np.frombuffer(page.locator("#both").screenshot(), np.uint8), 0)
        return np.median(shot[:, shot.shape[1] // 2 :])

    folder = result.save(tmp_path)
    page.goto((folder / "report.html").as_uri())
    expect(page.locator("h1")).to_contain_text(HOSTILE)
    frames = page.locator(".sides output")
    expect(frames).to_have_text(["frame 12", "no frame"])
    blank = right_half()
    page.keyboard.press("n")
    expect(frames).to_have_text(["frame 36", "frame 26"])
    assert blank < 40 < right_half()
    page.get_by_role("button", name="Show").first.click()
    page.keyboard.press("ArrowLeft")
    expect(frames).to_have_text(["frame 11", "frame 11"])
    page.locator("#play").click()
    expect(frames).to_have_text(["frame 71", "frame 61"], timeout=30_000)

    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(shutil.copy(folder / "report.html", tmp_path / "alone.html").as_uri())
    for part in ("#poster", "#alone", ".event img"):
        expect(page.locator(part).first).to_be_visible()
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    assert str(tmp_path.parent) not in page.content()
