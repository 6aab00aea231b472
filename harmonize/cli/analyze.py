"""`harmonize analyze`: its options, and what they add up to."""

import contextlib
import sys
from collections.abc import Collection
from enum import StrEnum
from typing import Annotated

import typer

from harmonize.cli.folder_options import Force, Root, Shard
from harmonize.cli.options import Device, Jobs, Weights
from harmonize.cli.sheet_options import Chords, Label, Labels, Simplify, Transpose, read_transposition
from harmonize.errors import HarmonizeError
from harmonize.reports import DEFAULT_FORMATS, EMBEDS, FORMATS, Style

DEFAULT_OUT = "harmonized"


class Only(StrEnum):
    harmony = "harmony"
    authorship = "authorship"


def analyze(
    paths: Annotated[
        list[str] | None,
        typer.Argument(metavar="PATH...", help="Files, folders, zip or tar archives, or - for one MIDI file on stdin."),
    ] = None,
    out: Annotated[
        str | None,
        typer.Option(
            "--out",
            "-o",
            metavar="DIR",
            help="Where files go; - sends one format of one input to stdout. Default: harmonized/.",
        ),
    ] = None,
    formats: Annotated[
        list[str] | None,
        typer.Option(
            "--format",
            "-f",
            metavar="LIST",
            help="Any of midi,csv,json,lab,rntxt,html,chart,musicxml, or none for the summary alone. "
            "Default: midi,csv,json.",
        ),
    ] = None,
    as_json: Annotated[
        bool,
        typer.Option("--json", help="One JSON object per input on stdout. Writes no files without --out or --format."),
    ] = False,
    only: Annotated[Only | None, typer.Option(help="Load and run one model.")] = None,
    label: Labels = Label.both,
    transpose: Transpose = None,
    simplify: Simplify = None,
    chords: Chords = None,
    no_slash: Annotated[
        bool, typer.Option("--no-slash", help="G7 on B (V65 of V), for importers that strip slashes.")
    ] = False,
    embed: Annotated[
        list[str] | None, typer.Option(metavar="LIST", help="Any of lyrics,markers,xf,notes. Default: lyrics.")
    ] = None,
    key: Annotated[
        str | None, typer.Option("--key", metavar="KEY", help='Read every chord in this key: "F# minor", F#m, Bb.')
    ] = None,
    tracks: Annotated[
        list[str] | None, typer.Option(metavar="LIST", help="Read only these: track numbers from 1, names, or chN.")
    ] = None,
    skip_tracks: Annotated[list[str] | None, typer.Option(metavar="LIST", help="Leave these tracks out.")] = None,
    files_from: Annotated[
        str | None, typer.Option(metavar="FILE", help="Read paths from a file, one per line; - is stdin.")
    ] = None,
    nul_separated: Annotated[bool, typer.Option("-0", help="The paths in --files-from are NUL-separated.")] = False,
    device: Device = None,
    jobs: Jobs = None,
    batch_size: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Windows of music in a batch. Default: what fits.")
    ] = None,
    weights: Weights = None,
    resume: Annotated[
        bool, typer.Option("--resume", help="Skip inputs already done with the same content, checkpoints and options.")
    ] = False,
    force: Force = False,
    root: Root = None,
    shard: Shard = None,
    ray: Annotated[str | None, typer.Option(metavar="ADDRESS", help="Run on a Ray cluster.")] = None,
    quiet: Annotated[bool, typer.Option("--quiet", "-q", help="Print errors only.")] = False,
) -> None:
    """Analyse MIDI files, and write annotated copies and reports.

    \b
    Examples:
      harmonize analyze song.mid
      harmonize analyze song.mid -f midi,html --embed lyrics,markers
      harmonize analyze song.mid --key "F# minor" --skip-tracks Vocals
      harmonize analyze song.mid -f chart,musicxml --transpose Eb --simplify sevenths
      harmonize analyze song.mid --chords harmonized/song.chords.csv
      harmonize analyze collection/ -o results -f none --resume
      find . -name '*.mid' -print0 | harmonize analyze --files-from - -0 --json

    Exit status: 0 all analysed, 1 some input failed, 2 nothing could run, 130 interrupted, 143 terminated.
    """
    from harmonize.batch.inputs import STDIN, find_inputs, read_path_list

    to_stdout = out == "-"
    writes_files = not to_stdout and (not as_json or out is not None or bool(formats))
    folder = (out or DEFAULT_OUT) if writes_files else None
    chosen = _formats(formats, only) if writes_files or to_stdout else ()
    embeds = _listed(embed, EMBEDS, "--embed") if embed else ("lyrics",)
    style = Style(label.value, not no_slash, embeds, read_transposition(transpose), simplify and simplify.value)
    named = list(paths or ())
    _require(out != "", "--out is empty")
    _require(bool(named or files_from), "give a MIDI file or a folder; see harmonize analyze --help")
    _require(not (files_from == STDIN and STDIN in named), "stdin cannot hold both the list of paths and a MIDI file")
    _require(not nul_separated or bool(files_from), "-0 goes with --files-from")
    _require(not (to_stdout and as_json), "-o - and --json both want stdout; choose one")
    _require(not to_stdout or len(chosen) == 1, "-o - sends one format; choose it with -f")
    _require(
        not (to_stdout and chosen == ("midi",) and sys.stdout.isatty()), "MIDI is binary; redirect stdout to a file"
    )
    inputs = find_inputs(named, read_path_list(files_from, nul_separated) if files_from else [], root, shard)
    _require(not (to_stdout and inputs.archives), "-o - takes one MIDI file, not an archive")
    _require(not to_stdout or len(inputs.paths) == 1, f"-o - takes one input, not {len(inputs.paths)}")
    _require(chords is None or not inputs.archives, "--chords corrects one MIDI file, not an archive")
    _require(chords is None or len(inputs.paths) == 1, f"--chords corrects one input, not {len(inputs.paths)}")

    from harmonize.batch.executors import choose_executor
    from harmonize.batch.job import Job
    from harmonize.cli.session import Session
    from harmonize.pipeline.plan import make_plan

    plan = make_plan(
        weights, only and only.value, key, tracks and ",".join(tracks), skip_tracks and ",".join(skip_tracks), chords
    )
    shows_chart = not (inputs.is_collection or as_json or to_stdout or quiet)
    job = Job(plan, chosen, style, keeps_ledger=writes_files, keeps_subject=shows_chart)
    session = Session(inputs, job, folder, as_json, to_stdout, quiet, sys.stdout)
    # Only our data may reach stdout, where Ray, for one, would report a lost worker.
    with contextlib.redirect_stdout(sys.stderr):
        executor, chunk_files = choose_executor(job, inputs.estimated_count, device, jobs, batch_size, ray, quiet)
        raise typer.Exit(session.run(executor, chunk_files, resume, force))


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise HarmonizeError("bad_option", message)


def _listed(lists: list[str], known: Collection[str], option: str) -> tuple[str, ...]:
    names = [name.strip().lower() for entry in lists for name in entry.split(",") if name.strip()] or [""]
    for name in names:
        _require(name in known, f"{option} has no {name!r}; choose from {','.join(known)}")
    return tuple(name for name in known if name in names)


def _formats(given: list[str] | None, only: Only | None) -> tuple[str, ...]:
    possible = [name for name, known in FORMATS.items() if not (known.needs_chords and only is Only.authorship)]
    if not given:
        return tuple(name for name in DEFAULT_FORMATS if name in possible)
    chosen = _listed(given, [*FORMATS, "none"], "--format")
    if chosen == ("none",):
        return ()
    _require("none" not in chosen, "--format none goes with no other format")
    for name in chosen:
        _require(name in possible, f"the format {name} holds chords, which --only authorship does not find")
    return chosen
