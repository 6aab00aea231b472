"""Writes evening-walk.mid, the piece that the README analyses. It was composed by a model for this project."""

from pathlib import Path

import mido

QUARTER = 480
# Notes are name:length, in eighths.
MELODY = """
B4:3 C5:1 D5:2 G5:2 | F#5:3 E5:1 D5:4 | E5:2 G5:2 B5:3 G5:1 | E5:2 C5:2 G4:2 C5:2 |
B4:3 C5:1 D5:2 G5:2 | E5:2 C#5:2 A4:2 G4:2 | F#4:2 A4:2 D5:4 | C5:2 A4:2 F#4:2 A4:2 |
B4:3 C5:1 D5:2 G5:2 | F#5:3 D#5:1 B4:2 A4:2 | G4:2 B4:2 E5:3 G5:1 | G5:2 Eb5:2 C5:4 |
B4:2 D5:2 G5:4 | E5:2 C5:2 A4:2 C5:2 | B4:4 A4:4 | G4:8
"""
# Bass first, then the chord above it.
LEFT_HAND = """
G2,G3,B3,D4:8 | F#2,A3,D4:8 | E2,G3,B3,E4:8 | C3,G3,C4,E4:8 |
B2,G3,D4:8 | C#3,G3,A3,E4:8 | D3,F#3,A3:8 | D3,F#3,C4:8 |
G2,G3,B3,D4:8 | B2,F#3,A3,D#4:8 | E2,G3,B3,E4:8 | C3,G3,Eb4:8 |
B2,G3,D4:8 | C3,A3,E4:8 | D3,G3,D4:4 D3,F#3,C4:4 | G2,G3,B3,D4:8
"""


def number(name: str) -> int:
    return "C D EF G A B".index(name[0]) + name.count("#") - name.count("b") + 12 * (int(name[-1]) + 1)


def track(name: str, text: str, channel: int) -> mido.MidiTrack:
    messages = mido.MidiTrack([mido.MetaMessage("track_name", name=name)])
    for word in text.replace("|", " ").split():
        names, eighths = word.split(":")
        pitches = [number(note) for note in names.split(",")]
        messages += [mido.Message("note_on", channel=channel, note=pitch, velocity=72) for pitch in pitches]
        for pitch in pitches:
            time = int(eighths) * QUARTER // 2 if pitch == pitches[0] else 0
            messages.append(mido.Message("note_off", channel=channel, note=pitch, time=time))
    return messages


if __name__ == "__main__":
    conductor = mido.MidiTrack([mido.MetaMessage("set_tempo", tempo=625_000), mido.MetaMessage("time_signature")])
    tracks = [conductor, track("Melody", MELODY, 0), track("Left hand", LEFT_HAND, 1)]
    mido.MidiFile(ticks_per_beat=QUARTER, tracks=tracks).save(Path(__file__).with_name("evening-walk.mid"))
