import sys

import pytest

from harmonize.cli.tables import print_figures

ROWS = {
    name: {f"figure_{column}": round(100 * row + column + 0.123, 3) for column in range(14)}
    for row, name in enumerate(["[red]a set with a long name[/red]", "和声 :smile:"])
}


@pytest.mark.parametrize(("terminal", "width"), [(False, 20), (True, 20), (True, 80)])
def test_no_figure_or_name_is_cut(capsys, monkeypatch, terminal, width):
    monkeypatch.setenv("COLUMNS", str(width))
    monkeypatch.setenv("TERM", "dumb")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: terminal)
    print_figures({"sets": ROWS}, {"sets": "set"})
    lines = capsys.readouterr().out.splitlines()
    for name, row in ROWS.items():
        own = [line.removeprefix(name) for line in lines if line.startswith(name)]
        assert " ".join(own).split() == list(map(str, row.values()))
        assert (len(own) > 1) == terminal
    if width == 80:
        assert max(map(len, lines)) <= 80


def test_nested_missing_and_single_figures(capsys):
    print_figures({"sets": {"a": {"key": 1, "by_quality": {"maj": 2}}, "b": {"key": None}}, "some_error": 3}, {})
    assert capsys.readouterr().out.split("\n\n") == [
        "sets  key\na       1\nb       -",
        "by quality  maj\na             2\nb             -",
        "some error: 3\n",
    ]
