"""How far results move under changes that should not matter.

python -m tests.benchmarks.steadiness harmony FOLDER
python -m tests.benchmarks.steadiness authorship FOLDER    (laid out as for `harmonize evaluate authorship`)
"""

import sys
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

import harmonize
from harmonize.batch.inputs import scan_folder
from harmonize.evaluation.groups import find_groups
from harmonize.midi.reading import load_song
from harmonize.music.song import tidy
from harmonize.music.timeline import Timeline
from harmonize.theory.key import Key
from harmonize.theory.pitch import parse_note, pitch_class
from harmonize.training.harmony.augmenting import roughen
from harmonize.training.harmony.pieces import retimed
from tests.builders import meta, meter, midi_file, note_events

MOST_FILES_A_SIDE = 100


def saved(song):
    """The song as a file again, with its pedal written into the note lengths."""
    timeline, notes = song.timeline, song.notes
    conductor = [(tick, meta(0x51, tempo.to_bytes(3))) for tick, tempo in timeline.tempos]
    tracks = [conductor + [(tick, meter(beats, unit)) for tick, beats, unit in timeline.meters]]
    for number, part in enumerate(np.unique(notes["part"])):
        own = notes[notes["part"] == part]
        setup = [(0, meta(0x21, bytes([number % 256]))), (0, bytes([0xC0, own["program"][0]]))]
        tracks.append(setup + note_events(own[["start", "release", "pitch"]].tolist()))
    return midi_file(*tracks, division=timeline.division)


def transposed(song, semitones):
    notes = song.notes.copy()
    notes["pitch"] = np.clip(notes["pitch"] + semitones, 0, 127)
    return replace(song, notes=notes)


def delayed(song, ticks, bar_lines_follow):
    def later(changes):
        return [(tick and tick + ticks, *rest) for tick, *rest in changes]

    timeline = song.timeline
    moved = Timeline(
        timeline.division, later(timeline.tempos), later(timeline.meters) if bar_lines_follow else timeline.meters
    )
    return replace(song, notes=retimed(song.notes, lambda times: times + ticks), timeline=moved)


def at_speed(song, speed):
    timeline = song.timeline
    tempos = [(tick, round(tempo / speed)) for tick, tempo in timeline.tempos]
    return replace(song, timeline=Timeline(timeline.division, tempos, timeline.meters))


def harmony(folder):
    analyzer, kept = harmonize.Analyzer(only="harmony"), defaultdict(list)

    def labels(song, ticks, semitones=0):
        chords = analyzer.analyze(saved(song)).chords
        table = [
            (
                (Key.parse(chord.key).index - 2 * semitones) % 24,
                chord.roman,
                (pitch_class(parse_note(chord.root)) - semitones) % 12,
            )
            for chord in chords
        ]
        return np.array(table)[np.searchsorted([chord.start_tick for chord in chords], ticks, side="right") - 1]

    for number, path in enumerate(scan_folder(folder)):
        song = load_song(Path(path).read_bytes())
        quarter, semitones = song.timeline.ticks_per_beat, (-5, -2, 1, 3, 6)[number % 5]
        ticks, bars = (
            np.arange(song.notes["start"][0] + 7, song.end_tick, quarter // 4),
            round(2 * quarter * song.bars.length[0]),
        )
        before = labels(song, ticks)
        after = {
            "transposed": labels(transposed(song, semitones), ticks, semitones),
            "two bars of silence first": labels(delayed(song, bars, True), ticks + bars),
            "bar lines a quarter note out": labels(delayed(song, quarter, False), ticks + quarter),
            "tempo 25% faster": labels(at_speed(song, 1.25), ticks),
        }
        for change, found in after.items():
            for name in (Path(path).parent.name, "all"):
                kept[change, name].append((found == before).all(1))
    for (change, name), same in sorted(kept.items()):
        print(f"{change:30}{name:12}{100 * np.concatenate(same).mean():6.1f}% of the time unchanged")


def quantised(song):
    quarters, notes = song.timeline.quarters, song.notes.copy()
    notes["start"] = quarters.inverse(np.rint(4 * quarters(notes["start"])) / 4)
    notes["end"] = notes["release"] = np.maximum(notes["end"], notes["start"] + 1)
    return replace(song, notes=tidy(notes))


def eight_bars(song):
    quarters = song.timeline.quarters(song.notes["start"])
    return replace(song, notes=song.notes[quarters < quarters[0] + 32])


def at_resolution(song, division):
    notes = retimed(song.notes, lambda ticks: np.rint(ticks * division / song.timeline.ticks_per_beat))
    notes["end"] = notes["release"] = np.maximum(notes["end"], notes["start"] + 1)
    return replace(song, notes=notes, timeline=Timeline(division))


def authorship(folder):
    analyzer, rng = harmonize.Analyzer(only="authorship"), np.random.default_rng(0)
    changes = {
        "transposed": lambda song: transposed(song, rng.choice([-5, -2, 1, 3, 6])),
        "quantised": quantised,
        "humanised": lambda song: roughen(song, 0.03, rng),
        "cut to 8 bars": eight_bars,
        "96 ticks a quarter": lambda song: at_resolution(song, 96),
    }
    moves = defaultdict(list)
    for group, sides in find_groups(Path(folder)).items():
        for label, paths in sides.items():
            songs = [load_song(Path(path).read_bytes()) for path in paths[:: len(paths) // MOST_FILES_A_SIDE + 1]]
            versions = (
                saved(change(song))
                for song in songs
                if len(song.notes)
                for change in (lambda song: song, *changes.values())
            )
            scores = np.array(
                [result.authorship and result.authorship.p_human for result in analyzer.analyze_many(versions)], float
            )
            scores = scores.reshape(-1, 1 + len(changes))
            moves[group.rpartition("/")[0], label].append(scores[:, 1:] - scores[:, :1])
    print(f"{'mean shift, over groups':24}", *(f"{name:>20}" for name in changes))
    for (name, label), groups in moves.items():
        print(
            f"{name:12}{label:12}",
            *(f"{shift:+20.3f}" for shift in np.mean([np.nanmean(group, 0) for group in groups], 0)),
        )
    every = np.abs(np.concatenate([group for groups in moves.values() for group in groups]))
    print(f"{'files moved over 0.02':24}", *(f"{share:20.1%}" for share in (every > 0.02).mean(0)))


if __name__ == "__main__":
    {"harmony": harmony, "authorship": authorship}[sys.argv[1]](sys.argv[2])
