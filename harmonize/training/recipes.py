"""Recipes: TOML files whose tables fill the settings classes."""

import tomllib
import typing
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import msgspec

from harmonize.errors import HarmonizeError
from harmonize.pipeline.tasks import TASKS
from harmonize.store.bundle import bundled_recipes

_NOT_NEGATIVE = {int: Annotated[int, msgspec.Meta(ge=0)], float: Annotated[float, msgspec.Meta(ge=0)]}


@dataclass(frozen=True)
class Recipe:
    name: str
    values: dict[str, Any]
    # `--set` assignments that no table has claimed yet.
    overrides: dict[str, Any]

    def section[Settings](self, table: str, kind: type[Settings]) -> Settings:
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
            try:
                given[name] = msgspec.convert(value, _NOT_NEGATIVE.get(hints[name], hints[name]))
            except msgspec.ValidationError as error:
                why = f"expected one of {', '.join(typing.get_args(hints[name]))}" if "enum" in str(error) else error
                raise HarmonizeError("bad_recipe", f"{table}.{name} cannot be {value!r}: {why}") from None
        try:
            settings = kind(**given)
        except ValueError as error:
            raise HarmonizeError("bad_recipe", f"[{table}]: {error}") from None
        self.values[table] = msgspec.json.decode(msgspec.json.encode(settings))
        return settings

    def check_all_used(self, *tables: str) -> None:
        if unknown := [*self.overrides, *(set(self.values) - {"task", *tables})]:
            raise HarmonizeError("bad_recipe", f"recipe {self.name} has no setting {unknown[0]!r}")


def load_recipe(name: str, assignments: list[str]) -> Recipe:
    known = bundled_recipes()
    path = known.get(name, Path(name))
    if not path.is_file():
        raise HarmonizeError("bad_recipe", f"no recipe {name!r}; give a TOML file or one of {', '.join(known)}")
    try:
        values = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise HarmonizeError("bad_recipe", f"{path} is not TOML in UTF-8: {error}") from None
    if values.get("task") not in list(TASKS):
        choices = " or ".join(f'task = "{kind}"' for kind in TASKS)
        raise HarmonizeError("bad_recipe", f"{path} must begin with {choices}")
    return Recipe(path.stem, values, dict(map(_parse_assignment, assignments)))


def _parse_assignment(assignment: str) -> tuple[str, Any]:
    name, equals, text = assignment.partition("=")
    if not equals:
        raise HarmonizeError("bad_recipe", f"--set takes NAME=VALUE, not {assignment!r}")
    try:
        return name.strip(), tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return name.strip(), text
