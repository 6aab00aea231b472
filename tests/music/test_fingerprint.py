import random

import pytest

from harmonize.midi.reading import load_song
from harmonize.music.fingerprint import fingerprint
from tests.builders import QUIRKS, block_chords, meta, midi_file, note_events

CHORDS = [(48, 64, 67), (53, 65, 69), (55, 62, 71), (45, 64, 72)]


def of(*tracks, **options):
    return fingerprint(load_song(midi_file(*tracks, **options)))


def performance(seed):
    chance = random.Random(seed)
    starts = [240 * step + chance.randrange(60) for step in range(400)]
    return [(start, start + 150, chance.randrange(40, 90)) for start in starts]


@pytest.mark.parametrize("notes", [block_chords(CHORDS), performance(1), performance(2)])
def test_copies_share_it(notes):
    copies = [
        of(note_events(notes)),
        of(note_events([(start, end, pitch + 5) for start, end, pitch in notes], velocity=30)),
        of([(0, meta(0x51, (300_000).to_bytes(3)))], note_events(notes[::2]), note_events(notes[1::2], channel=3)),
        of(note_events([(round(start / 5), round(end / 5), pitch) for start, end, pitch in notes]), division=96),
        of(note_events([(start + 960, end + 940, pitch) for start, end, pitch in notes])),
        of(note_events(notes), note_events([(start + 3, end, pitch) for start, end, pitch in notes], channel=1)),
    ]
    assert len(set(copies)) == 1


def test_other_notes_order_or_rhythm_part_it():
    uneven = [(0, 480), (480, 3840), (3840, 4320), (4320, 7680)]
    pieces = [
        block_chords(CHORDS),
        block_chords(CHORDS[::-1]),
        block_chords([CHORDS[index] for index in (0, 2, 1, 3)]),
        block_chords([*CHORDS[:3], (45, 64, 73)]),
        [(*span, pitch) for span, chord in zip(uneven, CHORDS, strict=True) for pitch in chord],
        [(start, start + 100, 60) for start in (0, 480, 960, 1440)],
        [(start, start + 100, 60) for start in (0, 120, 240, 1440)],
    ]
    assert len({of(note_events(notes)) for notes in pieces}) == len(pieces)


def test_no_notes_have_none():
    assert fingerprint(load_song((QUIRKS / "drums_only.mid").read_bytes())) is None
