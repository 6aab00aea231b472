"""Folders of GROUP/human and GROUP/generated, which `evaluate` scores and `train` can learn from."""

from pathlib import Path

from harmonize.batch.inputs import scan_folder
from harmonize.errors import HarmonizeError

LABELS = ("human", "generated")


def find_groups(folder: Path) -> dict[str, dict[str, list[str]]]:
    """MIDI files by group and label, from folders named `human` and `generated` at any depth."""
    groups: dict[str, dict[str, list[str]]] = {}
    for path in scan_folder(str(folder)) if folder.is_dir() else ():
        parts = Path(path).relative_to(folder).parts[:-1]
        if depth := [index for index, part in enumerate(parts) if part in LABELS]:
            group = "/".join(parts[: depth[0]]) or folder.resolve().name
            groups.setdefault(group, {label: [] for label in LABELS})[parts[depth[0]]].append(path)
    if not groups:
        raise HarmonizeError("no_data", f"{folder} holds no MIDI files in folders named human and generated")
    for group, files in groups.items():
        if lacking := [label for label in LABELS if not files[label]]:
            raise HarmonizeError("no_data", f"the group {group} has no {lacking[0]} files")
    return groups
