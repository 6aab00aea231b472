"""Start-up, cores, length, memory, limits and the other ways in.

python -m tests.benchmarks.scaling FOLDER [start_up cores length paths memory limits]
"""

import itertools
import os
import sys
import tempfile
import time
from pathlib import Path

import harmonize
from harmonize import limits as stated
from harmonize.batch.inputs import scan_folder
from tests.benchmarks.measuring import HARMONIZE, measure, quickest
from tests.builders import CLEAN, END, chunk, header, midi_file, timed_events


def start_up(paths):
    torch = quickest([sys.executable, "-c", "import torch"]).wall
    print(f"import torch: {torch:.2f} s")
    for name, arguments in (("one song", ["analyze", paths[len(paths) // 2]]), ("--help", ["--help"])):
        wall = quickest([*HARMONIZE, *arguments]).wall
        print(f"{name}: {wall:.2f} s, {wall / torch:.2f} of that")


def _linked(paths, count):
    folder = Path(tempfile.mkdtemp(dir="."))
    for number, path in zip(range(count), itertools.cycle(paths)):
        (folder / f"{number}.mid").symlink_to(path)
    return folder


def cores(paths):
    folder = _linked(paths, 3 * len(paths))
    one, two = (measure([*HARMONIZE, "analyze", folder, "-o", f"cores-{jobs}", "-j", jobs]).wall for jobs in "12")
    print(f"{3 * len(paths)} files: {one:.1f} s on one core, {two:.1f} s on two, {one / two:.2f}x")


def length(_):
    analyzer, tracks = harmonize.Analyzer(), timed_events(CLEAN.read_bytes())
    for times in (6, 6, 60, 600):
        data = midi_file(
            *([(tick + 30720 * n, event) for n in range(times) for tick, event in track] for track in tracks)
        )
        began = time.perf_counter()
        analyzer.analyze(data)
        print(f"{16 * times} bars: {1000 * (time.perf_counter() - began):.0f} ms")


def paths(files):
    api = "import sys, harmonize; [0 for _ in harmonize.Analyzer().analyze_many(sys.argv[1:])]"
    commands = {
        "default": [*HARMONIZE, "analyze", "-o", "default"],
        "--resume, all done": [*HARMONIZE, "analyze", "-o", "default", "--resume"],
        "--json": [*HARMONIZE, "analyze", "--json"],
        "every format and embed": [
            *HARMONIZE,
            "analyze",
            "-o",
            "all",
            "-f",
            "midi,csv,json,lab,rntxt,html,chart,musicxml",
            "--embed",
            "lyrics,markers,xf,notes",
        ],
        "--only authorship": [*HARMONIZE, "analyze", "--json", "--only", "authorship"],
        "analyze_many": [sys.executable, "-c", api],
    }
    for name, command in commands.items():
        cost = measure([*command, *files])
        print(f"{name}: {cost.wall:.1f} s, {cost.cpu:.1f} CPU s for {len(files)} files")
    with open(files[len(files) // 2], "rb") as stdin:
        print(f"one song on stdin: {measure([*HARMONIZE, 'analyze', '-', '--json'], stdin).wall:.2f} s")


def memory(paths):
    smallest = sorted(paths, key=os.path.getsize)[: len(paths) // 10 + 1]
    for name, chosen, count in (("short", smallest, 2000), ("short", smallest, 20_000), ("usual", paths, 1000)):
        cost = measure([*HARMONIZE, "analyze", _linked(chosen, count), "-o", f"{name}-{count}"])
        print(f"{count} {name} files: {cost.megabytes:.0f} MB, {count / cost.wall:.0f} files a second", flush=True)


def limits(_):
    analyzer = harmonize.Analyzer()
    tracks = {
        "bytes": bytes(stated.MAX_BYTES),
        "notes": b"\0\x90\x3c\x40\1\x80\x3c\x40" * (stated.MAX_NOTES + 1),
        "events": b"\0\xb0\x01\x40" * 16_000_000,
        "meta events": b"\0\xff\x01\0" * 16_000_000,
        "hours": b"\0\x90\x3c\x40\x7f\x80\x3c\x40" * (stated.MAX_NOTES - 1),
    }
    for name, track in tracks.items():
        data, began = header(1) + chunk(track + END), time.perf_counter()
        [result] = analyzer.analyze_many([data])
        print(f"too many {name}: {time.perf_counter() - began:.2f} s, {result.error.message}")


if __name__ == "__main__":
    found = list(scan_folder(str(Path(sys.argv[1]).resolve())))
    benchmarks = {benchmark.__name__: benchmark for benchmark in (start_up, cores, length, paths, memory, limits)}
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        for chosen in sys.argv[2:] or benchmarks:
            benchmarks[chosen](found)
