import zipfile
from pathlib import Path

import pytest

from harmonize.training.authorship.importers import read_songs


def note(step, duration, before="", after=""):
    pitch = f"<pitch><step>{step[0]}</step><alter>{step.count('#')}</alter><octave>4</octave></pitch>"
    return f"<note>{before}{pitch}<duration>{duration}</duration>{after}</note>"


SCORE = f"""<score-partwise><part-list><score-part id="P"><part-name/></score-part></part-list><part id="P">
<measure number="1"><attributes><divisions>2</divisions><time><beats>2</beats><beat-type>4</beat-type></time>
</attributes>{note("C", 2)}{note("E", 2, "<chord/>")}{note("F#", 2, after='<tie type="start"/>')}</measure>
<measure number="2">{note("F#", 1, after='<tie type="stop"/>')}{note("G", 3)}</measure></part></score-partwise>"""


@pytest.mark.parametrize("name", ["plain.musicxml", "packed.mxl"])
def test_musicxml_keeps_its_chords_and_ties(name):
    Path("plain.musicxml").write_text(SCORE)
    with zipfile.ZipFile("packed.mxl", "w") as archive:
        archive.writestr("META-INF/container.xml", "<container broken")
        archive.writestr("score.xml", SCORE)
    (song,) = read_songs(Path(name), name.partition(".")[2], 10)
    assert song.notes[["start", "end", "pitch"]].tolist() == [
        (0, 480, 60),
        (0, 480, 64),
        (480, 1200, 66),
        (1200, 1920, 67),
    ]


def test_a_broken_score_is_passed_over():
    Path("cut.musicxml").write_text(SCORE[:200])
    assert not list(read_songs(Path("cut.musicxml"), "musicxml", 10))
