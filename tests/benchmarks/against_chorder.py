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

from harmonize.batch.inputs import scan_folder
from harmonize.batch.process_setup import load_networks
from harmonize.findings import Findings
from harmonize.midi.container import read_midi
from harmonize.midi.reading import read_song
from harmonize.music.pulse import file_pulse
from harmonize.pipeline.describing import describe
from harmonize.pipeline.plan import make_plan
from harmonize.pipeline.sources import in_chunks, read_source
from harmonize.reports import FORMATS, Style
from harmonize.reports.report_json import json_line
from harmonize.reports.subject import Subject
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

    for sources in in_chunks(map(read_source, paths), lambda source: len(source.data)):
        with stage("read"):
            midis = [read_midi(source.data) for source in sources]
            songs = [read_song(midi) for midi in midis]
        findings = [Findings(file_pulse(song)) for song in songs]
        for kind, task in plan.tasks.items():
            with stage(f"{kind}: prepare"):
                prepared = [task.prepare(song) for song in songs]
            with stage(f"{kind}: network"):
                scores = networks.score([{} if ready is None else {kind: ready.inputs} for ready in prepared])
            with stage(f"{kind}: finish"):
                findings = list(
                    map(task.finish, findings, songs, prepared, [score.get(kind) for score in scores], strict=True)
                )
        for source, midi, song, found in zip(sources, midis, songs, findings, strict=True):
            with stage("describe"):
                analysis = describe(source, song, found, plan)
            for name, known in FORMATS.items():
                module = import_module(f"harmonize.reports.{known.module}")
                with stage(f"-f {name}"):
                    json_line(analysis) if name == "json" else module.render(
                        Subject(analysis, found, song, midi, Style())
                    )
    for name, seconds in spent.items():
        print(f"  {name:22}{1000 * seconds / len(paths):6.2f} ms")


if __name__ == "__main__":
    files = list(scan_folder(str(Path(sys.argv[1]).resolve())))[:: int(sys.argv[2]) if sys.argv[2:] else 1]
    print(len(files), "files")
    compare(files)
    time_stages(files)
