"""Archives against their folder, a small run into a large folder, memory at the limits, and fingerprints.

python -m tests.benchmarks.large_collections FOLDER [archives ledger memory copies]
"""

import hashlib
import itertools
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import numpy as np

from harmonize import limits
from harmonize.batch.folder import OutputFolder
from harmonize.batch.inputs import scan_folder
from harmonize.midi.reading import load_song
from harmonize.music.fingerprint import fingerprint
from harmonize.music.song import tidy
from tests.benchmarks.measuring import HARMONIZE, measure
from tests.builders import END, chunk, header, meta, meter, midi_file, note_events

LEDGER_ROWS = 500_000


def _analyze(source, out, *options):
    return measure([*HARMONIZE, "analyze", source, "-o", out, "-j", "1", *options])


def archives(paths):
    """With the cheaper model alone, so that reading weighs as much as it ever does."""
    for count in (200, 2000):
        folder = Path(f"files-{count}")
        folder.mkdir()
        for number, path in zip(range(count), itertools.cycle(paths)):
            shutil.copy(path, folder / f"{number}.mid")
        sources = [folder.name, *(shutil.make_archive(folder.name, kind, folder) for kind in ("zip", "gztar"))]
        costs = [_analyze(source, tempfile.mkdtemp(dir="."), "--only", "authorship") for source in sources]
        for source, cost in zip(sources, costs, strict=True):
            ratio = cost.cpu / costs[0].cpu
            print(f"{Path(source).name}: {cost.cpu:.1f} CPU s, {ratio:.2f} of the folder's, {cost.megabytes:.0f} MB")


def ledger(paths):
    """The rows are copies of a real one, without reports: adding a file reads none of those."""
    _analyze(paths[0], "large")
    with OutputFolder("large", print) as folder:
        real = folder.ledger.entry(1)
        for number in range(LEDGER_ROWS):
            sha256 = hashlib.sha256(b"%d" % number).hexdigest()
            stem = f"{sha256[0]}/{sha256[:32]}"
            row = real.summary._replace(file=f"lmd/{stem}.mid", sha256=sha256)
            folder.ledger.save(replace(real, id=None, path=f"../{row.file}", sha256=sha256, stem=stem, summary=row))
            if number % 10_000 == 0:
                folder.ledger.commit()
    alone, added = (_analyze(paths[1], out) for out in ("small", "large"))
    print(f"one file: {alone.cpu:.1f} CPU s alone and {added.cpu:.1f} beside {LEDGER_ROWS:,} others")
    print(
        f"  wall: {alone.wall:.1f} s and {added.wall:.1f} s; memory: {alone.megabytes:.0f} and {added.megabytes:.0f} MB"
    )


def _extremes():
    fast = (0, meta(0x51, (250_000).to_bytes(3)))
    ticks = 24 * (limits.MAX_QUARTERS - 1)
    chord = note_events([(0, ticks, pitch) for pitch in (48, 64, 67)])
    yield "one chord for the longest time", midi_file([fast, *chord], division=24)
    yield "the most bars", midi_file([fast, (0, meter(1, 4)), *chord], division=24)

    def notes(count, gap, division):
        pairs = b"".join(bytes([0, pitch, 80, gap, pitch, 0]) for pitch in (48, 64, 67, 72, 53, 65, 69, 55, 62, 71))
        track = b"\x00" + fast[1] + b"\x00\x90\x30\x00" + pairs * (count // 10) + END
        return header(1, division) + chunk(track)

    yield "200,000 notes, in the longest time", notes(200_000, 70, 96)
    yield "500,000 notes, in the longest time", notes(500_000, 28, 96)
    yield "the most notes, in the longest time", notes(limits.MAX_NOTES, 7, 96)
    yield "the most notes, in 20 minutes", notes(limits.MAX_NOTES, 1, 480)
    pedalling = b"\x00\x90\x30\x50\x00\xb0\x40\x00" + b"\x01\x40\x7f\x01\x40\x00" * (limits.MAX_EVENTS // 2 - 4)
    yield "the most events", header(1) + chunk(pedalling + b"\x00\x80\x30\x00" + END)
    padding = b"\x00" + meta(0x7F, bytes(limits.MAX_BYTES - 1000))
    yield "the most bytes", header(2) + chunk(padding + END) + notes(20, 96, 96)[14:]


def memory(_):
    for name, content in _extremes():
        Path("extreme.mid").write_bytes(content)
        process = subprocess.Popen([*HARMONIZE, "analyze", "extreme.mid", "-q", "-o", tempfile.mkdtemp(dir=".")])
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        cpu = usage.ru_utime + usage.ru_stime
        print(f"{name}: {usage.ru_maxrss / 1024:.0f} MB, {cpu:.1f} CPU s, exit status {process.returncode}", flush=True)


def _resampled(song, division):
    notes = song.notes.copy()
    for name in ("start", "end", "release"):
        notes[name] = np.rint(notes[name] * division / song.timeline.ticks_per_beat)
    return SimpleNamespace(notes=tidy(notes), timeline=SimpleNamespace(ticks_per_beat=division))


def copies(paths):
    songs = [song for path in paths if len((song := load_song(Path(path).read_bytes())).notes)]
    began = time.process_time()
    prints = list(map(fingerprint, songs))
    print(
        f"{len(songs)} songs, {len(set(prints))} fingerprints, {(time.process_time() - began) / len(songs):.5f} s each"
    )
    for division in (960, 480, 384, 96):
        same = sum(fingerprint(_resampled(song, division)) == own for song, own in zip(songs, prints, strict=True))
        print(f"  {same} keep theirs at {division} ticks to a quarter note")


if __name__ == "__main__":
    found = [os.path.abspath(path) for path in scan_folder(sys.argv[1])]
    os.environ["PYTHONPATH"] = str(Path(__file__).parents[2])
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for part in sys.argv[2:] or ("archives", "ledger", "memory", "copies"):
            globals()[part](found)
