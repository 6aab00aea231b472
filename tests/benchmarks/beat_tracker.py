"""What the beats task adds to the CPU time of the default job, for each folder given.

python -m tests.benchmarks.beat_tracker FOLDER...
"""

import sys
import time
from dataclasses import replace
from pathlib import Path

from harmonize.batch.inputs import scan_folder
from harmonize.batch.process_setup import load_networks
from harmonize.pipeline.plan import make_plan
from harmonize.pipeline.sources import read_source
from harmonize.pipeline.stages import run_stages

CHUNK_FILES = 8


def seconds(sources, plan, networks):
    began = time.process_time()
    for _ in run_stages(sources, plan, networks.score):
        pass
    return time.process_time() - began


if __name__ == "__main__":
    whole = make_plan()
    without = replace(whole, tasks={kind: task for kind, task in whole.tasks.items() if kind != "beats"})
    jobs = [(plan, load_networks(plan, "cpu", None)) for plan in (without, whole)]
    for folder in sys.argv[1:]:
        sources = [read_source(path) for path in scan_folder(folder)]
        chunks = [sources[first : first + CHUNK_FILES] for first in range(0, len(sources), CHUNK_FILES)]
        # Turn by turn, and the better of two rounds, so that other work on the machine weighs on both alike.
        rounds = [[[seconds(chunk, *job) for job in jobs] for _ in range(2)] for chunk in chunks]
        before, after = (sum(min(one[side] for one in pair) for pair in rounds) for side in range(2))
        each = 1000 * before / len(sources)
        print(f"{Path(folder).name}: {len(sources)} files, {each:.1f} ms each, {after / before - 1:+.0%} with the task")
