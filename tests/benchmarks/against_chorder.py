"""Files per CPU second beside chorder, and where our time goes.

OPENBLAS_NUM_THREADS=1 python -m tests.benchmarks.against_chorder FOLDER [EVERY_NTH_FILE]
"""

import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from harmonize import stages
from harmonize.authorship.evidence import gather_evidence
from harmonize.batch.inputs import scan_folder
from harmonize.cli.execution import load_networks
from harmonize.harmony.frames import frame_song
from harmonize.midi.container import read_midi
from harmonize.midi.song import read_song
from harmonize.plan import make_plan
from harmonize.reports import FORMATS, Style
from harmonize.reports.piece import Piece
from harmonize.reports.report_json import json_line
from tests.benchmarks.measuring import HARMONIZE, measure, quickest
from tests.builders import QUIRKS

CHORDER = "import sys, chorder, miditoolkit; [chorder.Dechorder.dechord(miditoolkit.MidiFile(p)) for p in sys.argv[1:]]"


def compare(paths):
    with tempfile.TemporaryDirectory() as out:
        commands = {
            "chorder": [sys.executable, "-c", CHORDER],
            "whole job": [*HARMONIZE, "analyze", "-o", f"{out}/whole"],
            "--only harmony": [*HARMONIZE, "analyze", "-o", f"{out}/harmony", "--only", "harmony"],
        }
        seconds = {}
        for name, command in commands.items():
            start_up = quickest(command if name == "chorder" else [*command, QUIRKS / "no_notes.mid"], 3).cpu
            seconds[name] = (measure([*command, *paths]).cpu - start_up) / len(paths)
            print(
                f"{name:16}{1000 * seconds[name]:7.1f} CPU ms a file  {seconds['chorder'] / seconds[name]:5.1f}x",
                flush=True,
            )


def time_stages(paths):
    plan, spent = make_plan(), Counter()
    networks = load_networks(plan, "cpu", None)

    @contextmanager
    def stage(name):
        began = time.process_time()
        yield
        spent[name] += time.process_time() - began

    for sources in stages.in_chunks(map(stages.read_source, paths), lambda source: len(source.data)):
        with stage("read"):
            songs = [read_song(read_midi(source.data)) for source in sources]
        with stage("frames"):
            for song in songs:
                frame_song(song, plan.harmony[0].inputs)
        with stage("authorship features"):
            for song in songs:
                gather_evidence(song, plan.authorship[0])
        works = [stages.prepare(source, plan) for source in sources]
        with stage("Harmony Transformer"):
            harmony = networks.score([work.inputs._replace(windows=None) for work in works])
        with stage("mLSTM"):
            authorship = networks.score([work.inputs._replace(features=None) for work in works])
        for source, work, first, second in zip(sources, works, harmony, authorship, strict=True):
            with stage("decode, name, judge"):
                done = stages.finish(source, work, first._replace(authorship=second.authorship), plan)
            for name, known in FORMATS.items():
                module = import_module(f"harmonize.reports.{known.module}")
                with stage(f"-f {name}"):
                    json_line(done.analysis) if name == "json" else module.render(
                        Piece(done.analysis, done.song, done.midi, Style())
                    )
    for name, seconds in spent.items():
        print(f"  {name:22}{1000 * seconds / len(paths):6.2f} ms")


if __name__ == "__main__":
    files = list(scan_folder(str(Path(sys.argv[1]).resolve())))[:: int(sys.argv[2]) if sys.argv[2:] else 1]
    print(len(files), "files")
    compare(files)
    time_stages(files)
