"""Progressions played by MMA, the accompaniment program, with the labels of what it played."""

import os
import re
import shutil
import subprocess
import tempfile
from collections import defaultdict
from collections.abc import Iterator
from itertools import cycle, islice
from pathlib import Path
from random import Random

import numpy as np

from harmonize.errors import HarmonizeError
from harmonize.midi.container import read_midi
from harmonize.midi.reading import read_song
from harmonize.music.song import Song, tidy
from harmonize.music.timeline import Timeline
from harmonize.theory.chord import Chord
from harmonize.theory.kinds import POWER
from harmonize.training.harmony.corpora.labelled import Label, joined
from harmonize.training.harmony.corpora.mma_scripts import Script, Style, read_styles
from harmonize.training.harmony.corpora.progressions import Progression, read_progressions
from harmonize.training.harmony.pieces import RESOLUTION, retimed

Rendering = tuple[str, Song, list[Label]]
_FEWEST_BARS, _MOST_BARS, _PHRASE_BARS = 32, 64, 16
_PIECES_PER_CALL = 12
_LEAST_LABELLED = 0.5
_TRIES = 6
_MARKER = 0x06
_EARLY = RESOLUTION // 8  # Some grooves play a little ahead of the beat.
_JAZZY = re.compile(r"jazz|swing|bop|band|bossa|blues|evans|fox|dixie|broadway|show|samba|softshoe|combo")
_TEMPOS = ((r"slow|ballad|lullaby|hymn", (58, 100)), (r"fast|bop|quick|jive", (150, 230)), ("", (84, 168)))


def play(progressions: list[Progression], count: int, seed: int) -> Iterator[Rendering]:
    """`count` renderings that go round the progressions. One that few chords survive is tried in other styles."""
    program, styles = _installed()
    rng = Random(seed)
    meters = {style.beats_per_bar for style in styles}
    playable = [chart for chart in map(_in_common_meter, progressions) if chart.beats_per_bar in meters]
    waiting = list(islice(cycle(rng.sample(playable, len(playable))), count))
    for _ in range(_TRIES):
        by_style = defaultdict(list)
        for chart in waiting:
            by_style[_style_for(chart, styles, rng)].append(chart)
        waiting = []
        for style, charts in by_style.items():
            for first in range(0, len(charts), _PIECES_PER_CALL):
                batch = charts[first : first + _PIECES_PER_CALL]
                for chart, rendering in zip(batch, _render(program, style, batch, rng), strict=True):
                    if rendering:
                        yield rendering
                    else:
                        waiting.append(chart)
    if len(waiting) > count / 2:
        raise HarmonizeError("no_data", f"{program} could not play the training charts; MMA 21.09 is known to work")


def validation_charts(root: Path) -> Iterator[Rendering]:
    """Two renderings of each chart that training leaves out."""
    charts = read_progressions(root, "validation")
    return play(charts, 2 * len(charts), seed=0)


def _installed() -> tuple[str, list[Style]]:
    if program := shutil.which("mma"):
        folder = Path(program).resolve().parent
        for library in (folder.parent / "share/mma/lib", folder / "lib"):
            if styles := read_styles(library):
                return program, styles
    raise HarmonizeError(
        "no_data", "this recipe needs the program mma and its styles; install it with `apt install mma`"
    )


def _in_common_meter(chart: Progression) -> Progression:
    if chart.beats_per_bar == 2:
        labels = [label._replace(start=2 * label.start, end=2 * label.end) for label in chart.labels]
        return chart._replace(beats_per_bar=4, labels=labels)
    return chart._replace(beats_per_bar=3) if chart.beats_per_bar == 6 else chart


def _style_for(chart: Progression, styles: list[Style], rng: Random) -> Style:
    fitting = [style for style in styles if style.beats_per_bar == chart.beats_per_bar]
    weights = [4 if bool(_JAZZY.search(style.path.stem)) == (chart.genre == "jazz") else 1 for style in fitting]
    return rng.choices(fitting, weights)[0]


def _excerpt(chart: Progression, rng: Random) -> list[Label]:
    """A short chart is repeated, and a long one cut."""
    bar, length = chart.beats_per_bar * RESOLUTION, chart.labels[-1].end
    start, end = 0, -(-_FEWEST_BARS * bar // length) * length
    if end > _MOST_BARS * bar:
        bars = rng.randrange(_FEWEST_BARS, _MOST_BARS + 1, 8)
        start = rng.randrange(0, length // bar - bars + 1, 4) * bar
        end = start + bars * bar
    return joined(
        label._replace(start=max(label.start + offset, 0), end=min(label.end + offset, end - start))
        for offset in range(-start, end - start, length)
        for label in chart.labels
    )


def _render(program: str, style: Style, charts: list[Progression], rng: Random) -> list[Rendering | None]:
    script, excerpts = Script(style, rng.randrange(2**30)), [_excerpt(chart, rng) for chart in charts]
    for labels in excerpts:
        script.add(labels, {bar: rng.choice(style.grooves) for bar in range(0, _MOST_BARS, _PHRASE_BARS)})
    renderings: list[Rendering | None] = [None] * len(charts)
    slowest, fastest = next(tempos for words, tempos in _TEMPOS if re.search(words, style.path.stem))
    for place, (notes, length) in enumerate(_run(program, script)):
        labels = joined(label._replace(chord=_as_played(label, notes)) for label in excerpts[place])
        labelled = sum(label.end - label.start for label in labels if label.chord)
        # Another length means that the style changed the meter, and the labels would be out of place.
        if length == labels[-1].end and labelled >= _LEAST_LABELLED * length:
            tempo = 60_000_000 // rng.randint(slowest, fastest)
            timeline = Timeline(RESOLUTION, [(0, tempo)], [(0, style.beats_per_bar, 4)])
            renderings[place] = f"{charts[place].name} ({style.path.stem})", Song(notes, timeline), labels
    return renderings


def _run(program: str, script: Script) -> Iterator[tuple[np.ndarray, int]]:
    """Each piece's notes and length; nothing if MMA fails, as it does on a few of its own styles."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "pieces.mma").write_text(str(script), encoding="utf-8")
        Path(folder, "settings").touch()  # in place of the user's own
        command = [program, "-w", "-i", "settings", "-m", "2000", "pieces.mma"]
        environment = {**os.environ, "PYTHONHASHSEED": "0"}
        if subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=False).returncode:
            return
        midi = read_midi(Path(folder, "pieces.mid").read_bytes())
    scale = RESOLUTION / midi.division
    notes = retimed(read_song(midi).notes, lambda ticks: np.rint(ticks * scale))
    marks = [round(event.tick * scale) for event in midi.events.messages if event[2:] == (_MARKER, b"piece")]
    for start, end in zip(marks[::2], marks[1::2], strict=True):
        inside = notes[(notes["start"] >= start - _EARLY) & (notes["start"] < end)]
        yield tidy(retimed(inside, lambda ticks: np.clip(ticks, start, end) - start)), end - start  # noqa: B023


def _as_played(label: Label, notes: np.ndarray) -> Chord | None:
    """The label's chord if its tones sound over its bass. It may lack a perfect fifth, or an implied ninth."""
    chord = label.chord
    held = notes[(notes["start"] < label.end - _EARLY) & (notes["release"] > label.start + _EARLY)]
    if chord is None or not len(held):
        return None
    sounding = set((held["pitch"] % 12).tolist())
    if {"11", "13"} & set(chord.extensions) and (chord.root + 2) % 12 not in sounding:
        chord = chord._replace(extensions=tuple(name for name in chord.extensions if name != "9"))
    optional = set() if chord.kind == POWER else {(chord.root + 7) % 12}
    if not set(chord.all_pitch_classes) - optional <= sounding:
        return None
    beats = np.arange(label.start, label.end, RESOLUTION)[:, None]
    in_beat = (held["start"] < beats + RESOLUTION - _EARLY) & (held["release"] > beats + _EARLY)
    has_bass = in_beat.any(1) & (np.where(in_beat, held["pitch"], 128).min(1) % 12 == chord.bass)
    if chord.bass != chord.root:
        return chord if has_bass[0] else None
    # A bass that swings between root and fifth may reach a chord of half a bar on its fifth.
    return chord if has_bass.any() or len(beats) <= 2 else None
