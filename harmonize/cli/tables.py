"""Figures as tables on stdout."""

import math
import sys
from typing import Any

from rich.cells import cell_len
from rich.table import Column, Table

from harmonize.progress import plain_console
from harmonize.reports.text import printable

Rows = dict[str, dict[str, Any]]
_GAP = 2


def print_figures(figures: dict[str, Any], titles: dict[str, str]) -> None:
    """Named rows become a table, in the order of `titles`; a figure that stands alone becomes a line."""
    for name in dict.fromkeys([*titles, *figures]):
        if isinstance(figure := figures[name], dict):
            print_table(titles.get(name, _words(name)), figure)
        else:
            print(f"{_words(name)}: {_cell(figure)}")


def print_table(title: str, rows: Rows) -> None:
    """A figure with parts of its own gets a further table."""
    figures = list(dict.fromkeys(figure for row in rows.values() for figure in row))
    nested = [figure for figure in figures if any(isinstance(row.get(figure), dict) for row in rows.values())]
    _print_columns(
        [title, *map(_cell, rows)],
        [
            [_cell(figure), *(_cell(row.get(figure)) for row in rows.values())]
            for figure in figures
            if figure not in nested
        ],
    )
    for figure in nested:
        print_table(_words(figure), {name: row.get(figure) or {} for name, row in rows.items()})


def _print_columns(names: list[str], columns: list[list[str]]) -> None:
    """Nothing is ever cut. A pipe gets whole rows; in a terminal, columns that do not fit go on below."""
    console = plain_console(sys.stdout)
    room = console.width if sys.stdout.isatty() else math.inf
    parts: list[list[list[str]]] = []
    for column in columns:
        if not parts or _width([*parts[-1], column]) > room:
            parts.append([names])
        parts[-1].append(column)
    for part in parts:
        headers = (Column(column[0], justify="left" if column is names else "right") for column in part)
        table = Table(*headers, box=None, padding=(0, _GAP // 2), pad_edge=False)
        for row in zip(*(column[1:] for column in part), strict=True):
            table.add_row(*row)
        console.size = (_width(part), console.height)
        console.print(table)
        console.print()


def _width(columns: list[list[str]]) -> int:
    return sum(max(map(cell_len, column)) + _GAP for column in columns)


def _cell(value: Any) -> str:
    return "-" if value is None else printable(str(value))


def _words(name: str) -> str:
    return name.replace("_", " ")
