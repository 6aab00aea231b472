"""The HTML pages, in headless Chromium, opened from disk."""

import re
import shutil
from dataclasses import replace
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from harmonize.findings import Candidate
from harmonize.reports import page as page_report
from harmonize.reports.page_index import render_index
from harmonize.reports.summary import Summary
from tests.builders import CLEAN, QUIRKS
from tests.reports.sheets import marker, subject_of

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
HOSTILE = "<img src=x onerror=alert(1)> $script #1 <!--.mid"
PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
# A bar lasts two seconds.
SONG = "C:1 G/B:3 Am9 F? " + "Dm7 G7 Em7 A7 " * 8 + "[Eb] Eb [F#m] F#m [C] Dm7:2 G7:2 C"


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def visit(browser):
    """Opens a file, or the page of a subject, and fails the test on any error or use of the network."""
    pages, complaints = [], []

    def open_page(what, **options):
        if not isinstance(what, str):
            Path("song.html").write_bytes(page_report.render(what))
        pages.append(page := browser.new_page(**options))
        page.on("pageerror", lambda error: complaints.append(error))
        page.on("console", lambda message: message.type == "error" and complaints.append(message.text))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or complaints.append(request.url))
        page.goto(Path(what if isinstance(what, str) else "song.html").resolve().as_uri())
        return page

    yield open_page
    for page in pages:
        page.close()
    assert complaints == []


def song():
    subject = subject_of(SONG)
    first, second, *rest = subject.chords
    chords = first, second._replace(alternatives=(Candidate(rest[0].named, 0.08),)), *rest
    return replace(subject, findings=replace(subject.findings, chords=chords))


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]


def test_from_the_index_to_a_piece_and_back(cli, visit):
    Path("songs/inner").mkdir(parents=True)
    shutil.copy(CLEAN, Path("songs/inner", HOSTILE))
    shutil.copy(QUIRKS / "drums_only.mid", "songs/index.mid")
    assert cli("analyze", "songs", "-f", "html").status == 0
    page = visit("harmonized/index.html")
    page.get_by_role("link", name="index.mid").click()
    expect(page.locator("#notice")).to_contain_text("no pitched notes")
    expect(page.locator("#roll")).to_be_hidden()
    page.get_by_role("link", name="All files").click()
    page.get_by_role("link", name=HOSTILE).click()
    expect(page.locator("h1")).to_have_text(HOSTILE)
    expect(page.locator("#sheet h2")).to_have_text(HOSTILE.removesuffix(".mid"))
    expect(page.locator("#facts")).to_contain_text("F major")
    expect(page.locator("#authorship")).to_contain_text("p_human")
    page.get_by_role("link", name="All files").click()
    expect(page.locator("#counts")).to_have_text(re.compile("2 files in songs.: 0 failed"))


def test_a_page_without_chords_says_why(cli, visit):
    cli("analyze", CLEAN, "-f", "html", "--only", "authorship")
    page = visit("harmonized/clean.html")
    expect(page.locator("#notice")).to_contain_text("--only authorship")
    expect(page.locator("#roll")).to_be_visible()
    expect(page.get_by_role("link")).to_have_count(0)


def test_the_playing_chord_is_lit_and_named(visit):
    page = visit(song())
    page.get_by_role("button", name="Play").click()
    expect(page.locator("#now")).to_have_text("G/B V6 in C major")
    expect(page.locator("#sheet [aria-current] b")).to_have_text("G/B")
    page.get_by_role("button", name="Pause").click()
    # Bar 29 is played from a repeat, far from where it is written.
    page.evaluate("seek(56100)")
    expect(page.locator("#sheet [aria-current] b")).to_have_text("G7")


def test_the_keyboard_reaches_notes_and_alternatives(visit):
    page = visit(song())
    page.locator("#scroller").focus()
    page.keyboard.press("ArrowRight")
    expect(page.locator("#tip")).to_have_text(re.compile(r"tones G B D, bass B.*or Am9 \(8%\)", re.DOTALL))
    for key in ("Tab", "Tab", "ArrowRight", "ArrowRight"):
        page.keyboard.press(key)
    expect(page.locator("#tip")).to_contain_text("tones A C E G B")
    page.keyboard.press("Enter")
    expect(page.locator("#clock")).to_contain_text("0:02 /")
    page.keyboard.press("Escape")
    expect(page.locator("#tip")).to_be_hidden()


def test_on_a_phone_a_tap_does_and_nothing_runs_over(visit):
    page = visit(subject_of("C#m7b5:1 F#7b9/A#:1 Bbmaj7#11:1 Ebm9/Gb:1 " * 3 + SONG), **PHONE)
    page.locator("#roll").tap(position={"x": 35, "y": 150})
    expect(page.locator("#tip")).to_contain_text("tones C# E G B")
    page.get_by_role("button", name="Am9").tap()
    expect(page.locator("#tip")).to_contain_text("tones A C E G B")
    assert fits(page)
    boxes = page.locator("#sheet b").evaluate_all("all => all.map(b => b.getBoundingClientRect().toJSON())")
    for one, other in ((one, other) for n, one in enumerate(boxes) for other in boxes[:n]):
        assert one["left"] >= other["right"] or one["top"] >= other["bottom"] - 1


def test_the_tip_follows_a_scroll(visit):
    page = visit(song())
    page.locator("#roll").hover(position={"x": 35, "y": 150})
    expect(page.locator("#tip")).to_contain_text("tones C E G")
    page.evaluate("scroller.scrollLeft = 2500 * scale")
    expect(page.locator("#tip")).to_contain_text("Am9")


def test_zooming_keeps_the_cursor_and_playing_leaves_the_reader_alone(visit):
    page = visit(song(), viewport={"width": 700, "height": 800})
    page.locator("#roll").click(position={"x": 600, "y": 150})
    page.locator("#zoom").fill("1")
    assert page.evaluate("xOf(cursor)") == pytest.approx(600, abs=3)
    page.get_by_role("button", name="Play").click()
    began = page.evaluate("scroller.scrollLeft")
    page.wait_for_function("began => scroller.scrollLeft > began", arg=began)
    ahead, now = page.evaluate("[scroller.scrollLeft += 5000, cursor]")
    page.wait_for_function("now => cursor > now + 200", arg=now)
    assert page.evaluate("scroller.scrollLeft") == pytest.approx(ahead, abs=1)


def test_every_key_is_named_and_there_is_a_dark_theme(visit):
    page = visit(song(), color_scheme="dark")
    expect(page.locator("#keys button")).to_have_text(
        ["0:00 C major", "1:10 Eb major", "1:12 F# minor", "1:14 C major"]
    )
    expect(page.locator("body")).to_have_css("background-color", "rgb(21, 24, 30)")
    page.emulate_media(media="print")
    expect(page.locator("body")).to_have_css("background-color", "rgb(255, 255, 255)")


def test_a_long_song_prints_whole_on_two_pages(visit):
    names = [f"{root}{kind}" for kind in ("", "m7", "7", "maj7", "m", "sus4", "6") for root in "CDEFGAB"]
    chords = [names[n * n % 47] for n in range(40)] + names + names[::-1] + names[::2] + ["Dbdim7"]
    page = visit(subject_of(" ".join(chords), [marker(1, "<i>Verse"), marker(33, "Chorus")], label="both"))
    page.emulate_media(media="print")
    expect(page.locator("canvas:visible, #play:visible")).to_have_count(0)
    expect(page.locator("#sheet .bar:visible")).to_have_count(len(chords))
    expect(page.get_by_role("heading", name="<i>Verse")).to_be_visible()
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) == 2


def write_index(count):
    def row(n):
        summary = Summary(f"{n}</script>.mid", "ok", "C major", n, 0.5, "uncertain", *[None] * 4, "", None)
        if n == 7:
            return summary._replace(status="error", error="it is <b>no</b> MIDI", chords=None), None
        return summary._replace(warnings="stuck_pedal" * (n == 8)), "song.html"

    Path("song.html").write_text("<title>song</title>")
    Path("index.html").write_bytes(b"".join(render_index(map(row, range(count)))))


def test_the_index_keeps_its_sort_and_filter_on_back(visit):
    write_index(10_000)
    page = visit("index.html")
    for _ in range(2):
        page.get_by_role("button", name="chords").click()
    expect(page.locator("td").first).to_have_text("9999</script>.mid")
    page.locator("#filter").fill("234<")
    page.get_by_role("link").first.click()
    expect(page).to_have_title("song")
    page.go_back()
    expect(page.locator("#filter")).to_have_value("234<")
    expect(page.locator("#rows tr")).to_have_count(10)
    expect(page.locator("td").first).to_have_text("9234</script>.mid")


def test_the_index_shows_failures_and_warnings_on_a_phone(visit):
    write_index(12)
    page = visit("index.html", **PHONE)
    expect(page.locator("#counts")).to_have_text("12 files: 1 failed, 1 with warnings")
    expect(page.get_by_text("stuck_pedal")).to_be_visible()
    expect(page.get_by_text("p_human is the chance")).to_be_visible()
    assert fits(page)
    assert page.get_by_role("link").first.bounding_box()["height"] < 25
    page.locator("#only").select_option("failed")
    expect(page.locator("#rows tr.error")).to_contain_text(["it is <b>no</b> MIDI"])
    expect(page.locator("#rows tr")).to_have_count(1)
