"""The score reads pitches and rhythms, and nothing of how a file was saved."""

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from harmonize.authorship.evidence import line_evidence
from harmonize.authorship.features import features_of
from harmonize.authorship.inference import summarise
from harmonize.authorship.line import make_line
from harmonize.authorship.model import MultiplicativeLSTM, make_network
from harmonize.authorship.settings import AuthorshipSettings
from harmonize.authorship.tokens import paper_tokens
from harmonize.midi.reading import load_song
from tests.builders import CLEAN, EXAMPLE, QUIRKS, meta, meter, midi_file, note_events, timed_events

SMALL = AuthorshipSettings("recall", embedding=8, units=12, window=32, most_windows=3)
EVERY_BLOCK = features_of("recall")


def each_event(tracks, change):
    return [[change(tick, event) for tick, event in track] for track in tracks]


def each_note(tracks, pitch=0, velocity=None):
    def change(tick, event):
        is_note = event[0] < 0xA0
        return tick, bytes([event[0], event[1] + pitch, event[2] and (velocity or event[2])]) if is_note else event

    return each_event(tracks, change)


def on_every_channel(tracks, event):
    return [[(0, bytes([event[0] + channel, *event[1:]])) for channel in range(16)] + tracks[0], *tracks[1:]]


RESAVED = {
    "resolution 96": lambda tracks: midi_file(
        *each_event(tracks, lambda tick, event: (round(tick / 5), event)), division=96
    ),
    "resolution 1024": lambda tracks: midi_file(
        *each_event(tracks, lambda tick, event: (tick * 1024 // 480, event)), division=1024
    ),
    "velocities": lambda tracks: midi_file(*each_note(tracks, velocity=23)),
    "programs": lambda tracks: midi_file(*on_every_channel(tracks, b"\xc0\x7a")),
    "track names": lambda tracks: midi_file(*([(0, meta(3, b"AI generated")), *track] for track in tracks)),
    "track order": lambda tracks: midi_file(*reversed(tracks)),
    "type 0": lambda tracks: midi_file([event for track in tracks for event in track], file_format=0),
    "tempo and meter": lambda tracks: midi_file(*tracks, [(0, meta(0x51, b"\x03\0\0")), (0, meter(7, 8))]),
    "transposed": lambda tracks: midi_file(*each_note(tracks, pitch=5)),
    "leading silence": lambda tracks: midi_file(*each_event(tracks, lambda tick, event: (tick + 1440, event))),
}


@pytest.mark.parametrize("path", [CLEAN, EXAMPLE, QUIRKS / "humanised.mid"], ids=lambda path: path.stem)
@pytest.mark.parametrize("name", RESAVED)
def test_saving_another_way_does_not_move_the_score(analyzer, path, name):
    before, after = analyzer.analyze(path), analyzer.analyze(RESAVED[name](timed_events(path.read_bytes())))
    assert after.authorship.p_human == pytest.approx(before.authorship.p_human, abs=0.002)


def test_too_little_music_has_no_score(analyzer):
    authorship = analyzer.analyze(
        midi_file(note_events([(240 * n, 240 * n + 240, 60 + n) for n in range(8)]))
    ).authorship
    assert (authorship.p_human, authorship.verdict, authorship.reason) == (None, "uncertain", "too_little_music")


def test_random_notes_score_low_and_are_never_called_human(analyzer):
    rng = np.random.default_rng(0)
    starts = np.cumsum(rng.choice([0, 120, 240, 480], 400)).tolist()
    noise = analyzer.analyze(
        midi_file(note_events([(start, start + 120, int(rng.integers(36, 96))) for start in starts]))
    )
    assert noise.authorship.verdict != "likely_human"
    assert noise.authorship.p_human < 0.4


@settings(max_examples=60)
@given(
    st.lists(
        st.tuples(st.integers(0, 300), st.integers(0, 127)), min_size=16, max_size=200, unique_by=lambda note: note[0]
    )
)
def test_any_line_has_finite_features_of_one_width(notes):
    steps, pitches = np.array(notes).T
    found, reference = (
        line_evidence(make_line(*pair), SMALL, EVERY_BLOCK)
        for pair in ((steps * 7, pitches), (np.arange(16), np.full(16, 60)))
    )
    for name, block in found.measures.items():
        assert np.isfinite(block).all(), name
        assert block.shape == reference.measures[name].shape
    assert 16 <= found.notes <= len(notes)


def test_padding_in_a_batch_changes_nothing():
    model, rng = make_network(SMALL), np.random.default_rng(0)
    pieces = [
        line_evidence(make_line(np.arange(count), rng.integers(50, 70, count)), SMALL, ()).windows
        for count in (200, 17, 31)
    ]
    for piece, together in zip(pieces, summarise(model, pieces, 64), strict=True):
        for name, alone in summarise(model, [piece], 1)[0].items():
            assert together[name] == pytest.approx(alone, abs=1e-5), name


def test_the_cell_follows_the_published_equations():
    model = MultiplicativeLSTM(AuthorshipSettings("paper", embedding=4, units=3))
    tokens = torch.tensor([5, 9, 2]).view(3, 1, 1)
    hidden = cell = torch.zeros(1, 3)
    for token, state in zip(tokens, model.steps(tokens), strict=True):
        factor, gates = model.from_input(model.tables[0](token[:, 0])).split([3, 12], 1)
        admit, keep, emit, candidate = (gates + model.from_factor(factor * model.to_factor(hidden))).chunk(4, 1)
        cell = keep.sigmoid() * cell + admit.sigmoid() * (candidate / 2).tanh()
        hidden = emit.sigmoid() * cell.tanh()
        assert torch.allclose(torch.stack(state), torch.stack([hidden, cell]), atol=1e-6)


def test_the_papers_words():
    words = paper_tokens(load_song(midi_file(note_events([(0, 240, 60), (240, 480, 62), (480, 1200, 64)]))))[
        :, 0
    ].tolist()
    tempo_120, velocity_80, eighth, dotted_quarter, step, end = 212, 175, 144, 141, 223, 224
    assert words == [tempo_120, velocity_80, eighth, 60, step, step, 62, step, step, dotted_quarter, 64, end]
