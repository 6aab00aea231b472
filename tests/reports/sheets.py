"""Subjects made from chords that a test writes down, so that no model has a say in them."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np

from harmonize.findings import ChordSpan, Findings
from harmonize.form.sections import find_sections
from harmonize.midi.container import read_midi
from harmonize.midi.markers import read_markers
from harmonize.midi.reading import read_song
from harmonize.music.pulse import file_pulse
from harmonize.pipeline.describing import describe
from harmonize.pipeline.sources import Source
from harmonize.reports import Style, chart
from harmonize.reports.subject import Subject
from harmonize.theory.key import Key
from harmonize.theory.progression import name_chords
from harmonize.theory.symbol_reading import read_symbol
from tests.builders import meta, midi_file, note_events

BAR = 1920
PLAN = SimpleNamespace(tasks={"harmony": None}, versions={"harmonize": "0"})


def marker(bar, text):
    return (bar - 1) * BAR, meta(6, text.encode())


def spell(text, key="C"):
    """`G` is a bar of it, `G:1.5` that many quarters, `G?` a doubtful one, `N` silence and `[Em]` a new key."""
    now, key = 0, Key.parse(key)
    for word in text.split():
        if word.startswith("["):
            key = Key.parse(word.strip("[]"))
            continue
        name, _, quarters = word.partition(":")
        end = now + round(480 * float(quarters or 4))
        if name != "N":
            yield now, end, read_symbol(name.rstrip("?")), key, 0.2 if name.endswith("?") else 0.9
        now = end


def played(text, events=(), melody=None):
    """Block chords, and with `melody` as a seed, a tune in a rhythm of chance."""
    notes = [
        (start, end, pitch)
        for start, end, symbol, *_ in spell(text)
        for pitch in (36 + symbol.chord.bass, *(60 + tone for tone in symbol.chord.all_pitch_classes))
    ]
    tracks = [list(events), note_events(notes)]
    if melody is not None:
        eighths = np.flatnonzero(np.random.default_rng(melody).random(notes[-1][1] // 240) < 0.6).tolist()
        tracks.append(note_events([(240 * at, 240 * at + 200, 84) for at in eighths], channel=1))
    return midi_file(*tracks)


def subject_of(text, events=(), key="C", melody=None, name="song.mid", **style):
    data = played(text, events, melody)
    midi = read_midi(data)
    song = read_song(midi)
    starts, ends, symbols, keys, confidences = zip(*spell(text, key), strict=True)
    names = name_chords([symbol.chord for symbol in symbols], keys)
    names = [named._replace(symbol=symbol) for named, symbol in zip(names, symbols, strict=True)]
    findings = Findings(
        file_pulse(song), Key.parse(key), chords=tuple(map(ChordSpan, starts, ends, names, confidences, strict=True))
    )
    findings = replace(findings, sections=find_sections(findings, song, read_markers(midi)))
    return Subject(describe(Source(name, data), song, findings, PLAN), findings, song, midi, Style(**style))


def lines(text, events=(), label="symbol", **options):
    """The chart's lines under its title, with single spaces."""
    drawn = chart.render(subject_of(text, events, label=label, **options)).decode()
    return [" ".join(line.split()) for line in drawn.splitlines()[1:] if line]
