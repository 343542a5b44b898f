import shutil

import numpy as np
import pytest
from playwright.sync_api import expect, sync_playwright

import fzip
from fzip.media.writer import VideoWriter
from tests.outputs.browsing import GREY_STEP, STAIR_TIMES
from tests.support import ffmpeg

expect.set_options(timeout=20_000)


@pytest.fixture(scope="module")  # no longer: while it runs, no other Playwright can start
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(browser):
    """A page that must keep its console clean and stay off the network."""
    page, trouble = browser.new_page(), []
    local = "file:", "data:", "blob:"
    page.on("console", lambda m: "ERR_FILE_NOT_FOUND" in m.text or trouble.append(m.text))
    page.on("pageerror", lambda error: trouble.append(error))
    page.on("request", lambda r: r.url.startswith(local) or trouble.append(r.url))
    yield page
    page.close()
    assert not trouble


@pytest.fixture(scope="session")
def popped(pop_in, tmp_path_factory):
    """The page of a clip in which a region appears at frame 36."""
    return pop_in.save(tmp_path_factory.mktemp("popped")) / "report.html"


@pytest.fixture(scope="session")
def stairs(tmp_path_factory):
    """The page of a clip with sound and a variable rate, whose grey level names each frame."""
    folder = tmp_path_factory.mktemp("stairs")
    with VideoWriter(folder / "mute.mp4", (96, 64), 25) as writer:
        for index, time in enumerate(STAIR_TIMES):
            writer.write(np.full((64, 96, 3), GREY_STEP * index, np.uint8), time)
    tone = "-f", "lavfi", "-i", "sine=duration=2"
    ffmpeg("-i", folder / "mute.mp4", *tone, "-c:v", "copy", folder / "stairs.mp4")
    return fzip.score(folder / "stairs.mp4", config="fast").save(folder) / "report.html"
