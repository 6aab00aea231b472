"""Recipes: TOML files whose tables fill the settings classes."""

import dataclasses
import tomllib
import typing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

from harmonize.bundle import bundled
from harmonize.errors import HarmonizeError

Settings = TypeVar("Settings")


@dataclass(frozen=True)
class Recipe:
    name: str
    values: dict[str, Any]
    # `--set` assignments that no table has claimed yet.
    overrides: dict[str, Any]
    defaults: dict[str, dict[str, Any]] = field(default_factory=dict)

    def section(self, table: str, kind: type[Settings]) -> Settings:
        """The table as a settings object, with its overrides; `values` then holds it in full."""
        hints = typing.get_type_hints(kind)
        given = dict(self.values.get(table, {}))
        for name in hints:
            for spelling in (name, f"{table}.{name}"):
                if spelling in self.overrides:
                    given[name] = self.overrides.pop(spelling)
        for name, value in given.items():
            if name not in hints:
                raise HarmonizeError("bad_recipe", f"[{table}] has no setting {name!r}; it has {', '.join(hints)}")
            if not _fits(value, hints[name]):
                wanted = typing.get_args(hints[name]) or hints[name].__name__
                raise HarmonizeError("bad_recipe", f"{table}.{name} cannot be {value!r}; expected {wanted}")
        try:
            settings = kind(**given)
        except ValueError as error:
            raise HarmonizeError("bad_recipe", f"[{table}]: {error}") from None
        self.values[table], self.defaults[table] = dataclasses.asdict(settings), dataclasses.asdict(kind())  # type: ignore[call-overload]
        return settings

    def check_all_used(self, *tables: str) -> None:
        if unknown := [*self.overrides, *(set(self.values) - {"task", *tables})]:
            raise HarmonizeError("bad_recipe", f"recipe {self.name} has no setting {unknown[0]!r}")


def _fits(value: object, hint: Any) -> bool:
    if typing.get_origin(hint) is Literal:
        return value in typing.get_args(hint)
    if hint in (int, float):
        return isinstance(value, int | hint) and not isinstance(value, bool) and value >= 0
    return isinstance(value, typing.get_origin(hint) or hint)


def load_recipe(name: str, assignments: list[str]) -> Recipe:
    known = {path.stem: path for path in sorted(bundled("train").glob("*.toml"))}
    path = known.get(name, Path(name))
    if not path.is_file():
        raise HarmonizeError("bad_recipe", f"no recipe {name!r}; give a TOML file or one of {', '.join(known)}")
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise HarmonizeError("bad_recipe", f"{path} is not TOML in UTF-8: {error}") from None
    if values.get("task") not in ("harmony", "authorship"):
        raise HarmonizeError("bad_recipe", f'{path} must begin with task = "harmony" or task = "authorship"')
    return Recipe(path.stem, values, dict(map(_parse_assignment, assignments)))


def _parse_assignment(assignment: str) -> tuple[str, Any]:
    name, equals, text = assignment.partition("=")
    if not equals:
        raise HarmonizeError("bad_recipe", f"--set takes NAME=VALUE, not {assignment!r}")
    try:
        return name.strip(), tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return name.strip(), text
