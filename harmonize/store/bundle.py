"""Data folders that ship with the package."""

from pathlib import Path


def bundled(name: str) -> Path:
    """`weights` or `train`: inside an installed package, or beside it in a checkout."""
    package = Path(__file__).resolve().parents[1]
    installed = package / "bundled" / name
    return installed if installed.is_dir() else package.parent / name


def bundled_recipes() -> dict[str, Path]:
    return {path.stem: path for path in sorted(bundled("train").glob("*.toml"), key=lambda path: path.stem)}
