"""The lists of sources and splits in `train/`."""

import csv

from harmonize.store.bundle import bundled


def read_list(name: str) -> list[dict[str, str]]:
    with (bundled("train") / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))
