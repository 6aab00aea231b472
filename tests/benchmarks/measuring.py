"""Timing whole processes. Linux only."""

import os
import subprocess
import sys
import time
from pathlib import Path
from typing import NamedTuple

HARMONIZE = [sys.executable, "-m", "harmonize"]


class Cost(NamedTuple):
    wall: float
    cpu: float  # of the process and all its workers
    megabytes: float  # the peak of their summed resident memory


def _resident_megabytes(pid):
    try:
        children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
        pages = int(Path(f"/proc/{pid}/statm").read_text().split()[1])
    except OSError:
        return 0
    return pages * os.sysconf("SC_PAGE_SIZE") / 1e6 + sum(map(_resident_megabytes, children))


def measure(command, stdin=None):
    began, peak = time.perf_counter(), 0
    process = subprocess.Popen(command, stdin=stdin, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    while not (ended := os.wait4(process.pid, os.WNOHANG))[0]:
        peak = max(peak, _resident_megabytes(process.pid))
        time.sleep(min(0.2, 0.002 + (time.perf_counter() - began) / 200))
    process.returncode = os.waitstatus_to_exitcode(ended[1])
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, command[:8])
    return Cost(time.perf_counter() - began, ended[2].ru_utime + ended[2].ru_stime, peak)


def quickest(command, times=5):
    return min(measure(command) for _ in range(times))
