"""That each format takes time in proportion to the piece, with a new meter and a new chord in every bar.

python -m tests.benchmarks.formats [BARS]
"""

import importlib
import random
import sys
import time

from harmonize.form.sections import find_sections
from harmonize.reports import FORMATS
from tests.builders import meter
from tests.reports.sheets import subject_of


def costs(bars, loops):
    rng = random.Random(0)
    names = (["C", "Am", "F", "G7"][bar % 4] if loops else rng.choice("CDEFGAB") for bar in range(bars))
    chords = " ".join(f"{name}:{(0.5, 1.5)[bar % 2]}" for bar, name in enumerate(names))
    subject = subject_of(
        chords, [(960 * (bar // 2) + 240 * (bar % 2), meter((1, 3)[bar % 2], 8)) for bar in range(bars)]
    )
    work = {
        name: importlib.import_module(f"harmonize.reports.{known.module}").render
        for name, known in FORMATS.items()
        if name != "json"
    }
    work["sections"] = lambda subject: find_sections(subject.findings, subject.song, [])
    for name, render in work.items():
        began = time.process_time()
        render(subject)
        yield name, time.process_time() - began


if __name__ == "__main__":
    most = int(sys.argv[1]) if sys.argv[1:] else 140_000
    for loops in (False, True):
        print("one loop" if loops else "no repeats")
        for (name, short), (_, long) in zip(list(costs(most // 10, loops)), costs(most, loops), strict=True):
            print(
                f"  {name}: {short:.2f} CPU s for {most // 10} bars, {long:.2f} for {most}, {long / short:.1f}x",
                flush=True,
            )
