"""A batch's index, in Chromium."""

import os
import re
import shutil

from playwright.sync_api import expect

from fzip.batch.job import Outcome
from fzip.batch.summary import Row, write_index
from tests.outputs.browsing import HOSTILE, PHONE, cut_off


def result(name, priority=0.1, *, within=None, status="ok"):
    folder = f"{name}.score-0123456789ab"
    if within:
        (within / folder).mkdir(exist_ok=True)
        (within / folder / "report.html").touch()
    events = [{"kind": "frames_missing", "start_time": 1.5}] * (priority > 0.5)
    facts = {"duration": 1, "suspicious_events": len(events), "top_events": events}
    return Row.of(Outcome(name, status, folder, priority=priority, **facts))


def failure(name):
    return Row.of(Outcome.failure(name, f"not a video: {name}", "not_video"))


def listed(page, index):
    page.goto(index.as_uri())
    cells = "#ranking a", "#failures td:first-child"
    return tuple(page.locator(part).all_inner_texts() for part in cells)


def test_it_ranks_sorts_filters_and_clears_nothing(page, tmp_path):
    rows = [result("a10.mp4"), result("b.mp4", 0.7), result("a9" * 40, 0.2, status="partial")]
    odd = f"</script>{HOSTILE}" + os.fsdecode(b"\xff")
    write_index(tmp_path / "index.html", [*rows, failure(odd)])
    page.set_viewport_size(PHONE)
    assert listed(page, tmp_path / "index.html")[0] == ["b.mp4", "a9" * 40, "a10.mp4"]
    assert not cut_off(page) and not re.search(r"\bok\b", page.inner_text("body"), re.I)
    expect(page.locator("#failures")).to_contain_text(f"</script>{HOSTILE}")
    page.get_by_role("button", name="Input").press("Enter")
    expect(page.locator("#ranking a")).to_have_text(["a9" * 40, "a10.mp4", "b.mp4"])
    page.fill("#search", "MISSING mp4")
    expect(page.locator("#ranking a")).to_have_text(["b.mp4"])
    page.fill("#search", "")
    page.select_option("#only", "Partly damaged")
    expect(page.locator("#ranking a")).to_have_text(["a9" * 40])


def test_ten_thousand_rows_are_shown_a_page_at_a_time(page, tmp_path):
    write_index(tmp_path / "index.html", [result(f"{n}.mp4", n / 10_000) for n in range(10_000)])
    page.goto((tmp_path / "index.html").as_uri())
    expect(page.locator("tbody tr")).to_have_count(200)
    page.get_by_role("button", name="Input").click()
    page.get_by_role("button", name="Next").click()
    expect(page.locator("#ranking a").first).to_have_text("200.mp4")
    expect(page.locator("output")).to_have_text("201 to 400 of 10,000")
    page.fill("#search", "7777")
    expect(page.locator("#ranking a")).to_have_text(["7777.mp4"])


def test_a_second_batch_keeps_the_first(page, tmp_path):
    index = tmp_path / "index.html"
    first = [result(name, within=tmp_path) for name in ("a", "again", "gone")]
    write_index(index, [*first, failure("bad"), failure("mended")])
    shutil.rmtree(tmp_path / first[2].output_dir)
    write_index(index, [result(name, within=tmp_path) for name in ("again", "b", "mended")])
    assert listed(page, index) == (["a", "again", "b", "mended"], ["bad"])


def test_it_finds_earlier_results_and_they_link_back(page, tmp_path, popped):
    shutil.copytree(popped.parent, tmp_path / popped.parent.name)
    spoilt = result("spoilt", within=tmp_path).output_dir
    (index := tmp_path / "index.html").write_text("as 0.1.0 wrote it")
    write_index(index, [result("a")])
    assert listed(page, index) == (["pop_in.mp4", "a"], [spoilt])
    expect(page.locator("#ranking")).to_contain_text("region appears at 0:01.50")
    assert "sample_videos" not in index.read_text()
    page.click("text=pop_in.mp4")
    page.click("text=All results")
    expect(page).to_have_url(index.as_uri())

    write_index(shard := tmp_path / "index-1-of-2.html", [result("a")])
    assert listed(page, shard) == (["a"], [])
