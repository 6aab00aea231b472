"""The HTML pages, in headless Chromium."""

import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from harmonize.reports.page_index import render_index
from harmonize.reports.summary import Summary
from tests.builders import CLEAN, QUIRKS

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
HOSTILE = "<img src=x onerror=alert(1)> $script #1 <!--.mid"


@pytest.fixture
def page():
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        complaints = []
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or complaints.append(request.url))
        yield page
        assert complaints == []


def test_from_the_index_to_a_piece_that_plays(cli, page):
    Path("songs").mkdir()
    shutil.copy(CLEAN, Path("songs", HOSTILE))
    shutil.copy(QUIRKS / "no_notes.mid", "songs/index.mid")
    assert cli("analyze", "songs", "-f", "html").status == 0
    page.goto(Path("harmonized/index.html").resolve().as_uri())
    page.get_by_role("link", name="index.mid").click()
    expect(page.locator("#facts")).to_contain_text("0 pitched notes")
    page.go_back()
    page.get_by_role("link", name=HOSTILE).click()

    expect(page.locator("h1")).to_have_text(HOSTILE)
    expect(page.locator("#facts")).to_contain_text("F major")
    expect(page.locator("#authorship")).to_contain_text("p_human")
    page.locator("#roll").hover(position={"x": 40, "y": 150})
    expect(page.locator("#tip")).to_contain_text("tones F A C")
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#clock")).to_contain_text("0:01 /")


def test_the_index_sorts_and_filters_ten_thousand_files(page):
    rows = (
        Summary(f"{n}</script>.mid", "ok", "C major", n, 0.5, "uncertain", *[None] * 4, "", None) for n in range(10_000)
    )
    Path("index.html").write_bytes(b"".join(render_index((row, None) for row in rows)))
    page.goto(Path("index.html").resolve().as_uri())
    for _ in range(2):
        page.get_by_role("button", name="chords").click()
    expect(page.locator("td").first).to_have_text("9999</script>.mid")
    page.locator("#filter").fill("1234<")
    expect(page.locator("#rows tr")).to_have_count(1)
