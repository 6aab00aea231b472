"""Small songs to fill output folders with, and ways to look at the result."""

import csv
import hashlib
import json
import random
from pathlib import Path

from tests.builders import block_chords, midi_file, note_events

TRIADS = [(48, 64, 67), (53, 65, 69), (55, 62, 71), (45, 64, 72), (50, 65, 69)]


def song(number):
    """Each number is another piece."""
    chords = [TRIADS[0], *random.Random(number).choices(TRIADS, k=2), (48, 60 + number // 12, 72 + number % 12)]
    return midi_file(note_events(block_chords(chords)))


def put(name, content):
    path = Path(name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(song(content) if isinstance(content, int) else content)


def library():
    """Two folders of different songs with some names in common."""
    names = ["lib/a/1.mid", "lib/a/2.mid", "lib/a/3.mid", "lib/b/1.mid", "lib/b/2.mid", "lib/b/4.mid"]
    for number, name in enumerate(names):
        put(name, number)
    return names


def sha256(path):
    return hashlib.sha256(Path(path).read_bytes()).hexdigest()


def rows(folder="out"):
    with open(Path(folder, "summary.csv"), encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def visible(folder="out"):
    paths = [path for path in Path(folder).rglob("*") if path.is_file() and ".harmonize" not in path.parts]
    return {str(path.relative_to(folder)): path.read_bytes() for path in paths}


def correct(path, mark=b"corrected"):
    content = Path(path).read_bytes() + mark + b"\n"
    Path(path).write_bytes(content)
    return content


def assert_one_right_row_each(names, folder="out"):
    found = rows(folder)
    assert sorted((Path(folder, row["path"]).resolve(), row["sha256"]) for row in found) == sorted(
        (Path(name).resolve(), sha256(name)) for name in names
    )
    for column in ("file", "name", "report"):
        assert len({row[column] for row in found}) == len(found)
    for row in found:
        report = json.loads(Path(folder, row["report"]).read_bytes())
        assert (report["sha256"], report["key"] or "", report["status"]) == (row["sha256"], row["key"], "ok")
    assert len([name for name in visible(folder) if name.endswith(".report.json")]) == len(found)
