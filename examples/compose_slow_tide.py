"""Writes slow-tide.mid, whose lead sheet the README shows. It was composed by a model for this project."""

from pathlib import Path

import mido
from compose_evening_walk import QUARTER, track

# Notes are name:length, in eighths. Each part is the melody, and the piano from the bass up.
VERSE = (
    "A4:3 C5:1 E5:4 | F5:2 E5:2 D5:2 A4:2 | Bb4:3 D5:1 F5:4 | F5:2 G5:2 E5:4 |" * 2,
    """F2,F3,A3,C4,E4:8 | D2,F3,A3,C4,E4:8 | G2,F3,Bb3,D4:8 | C2,F3,G3,Bb3,C4:4 C2,E3,G3,Bb3,C4:4 |""" * 2,
)
CHORUS = (
    "D5:2 F5:2 A5:4 | G5:3 E5:1 C5:3 C5:1 | C5:2 E5:2 G5:4 | F#5:3 D5:1 A4:4 | "
    "Bb4:2 D5:2 A5:4 | G5:3 E5:1 Bb4:4 | A4:2 C5:2 D5:2 C5:2 | F5:8 |",
    "Bb1,F3,A3,Bb3,D4:8 | C2,E3,G3,C4:7 A1,E3,G3,A3,C4:9 | D2,F#3,A3,C4,D4:8 | "
    "G2,F3,A3,Bb3,D4:8 | C2,E3,G3,Bb3,C4:8 | F2,F3,A3,C4,D4:8 | F2,F3,A3,C4,D4:8 |",
)
FORM = (("Verse", VERSE), ("Chorus", CHORUS))

if __name__ == "__main__":
    conductor = mido.MidiTrack(
        [
            mido.MetaMessage("track_name", name="Slow Tide"),
            mido.MetaMessage("set_tempo", tempo=mido.bpm2tempo(84)),
            mido.MetaMessage("time_signature"),
            *(mido.MetaMessage("marker", text=name, time=32 * QUARTER * bool(n)) for n, (name, _) in enumerate(FORM)),
        ]
    )
    parts = [
        track(name, " ".join(section[part] for _, section in FORM), part)
        for part, name in enumerate(("Voice", "Piano"))
    ]
    mido.MidiFile(ticks_per_beat=QUARTER, tracks=[conductor, *parts]).save(Path(__file__).with_name("slow-tide.mid"))
