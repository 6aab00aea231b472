import itertools
from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from harmonize.batches import in_batches
from harmonize.harmony.cyclic import block_weights, normalise, weight_blocks
from harmonize.harmony.decoding import best_path, decode
from harmonize.harmony.frames import INPUTS, Row, frame_height, frame_song
from harmonize.harmony.inference import score_harmony, window_starts
from harmonize.harmony.model import Attention, HarmonyTransformer, regionalise
from harmonize.harmony.scores import CANDIDATE, HarmonyScores
from harmonize.harmony.settings import Decoding, HarmonySettings
from harmonize.harmony.vocabulary import TODAY, chord_class
from harmonize.midi.reading import load_song
from harmonize.training.harmony.chord_fit import count_chord_fit
from harmonize.training.harmony.pieces import LABEL
from tests.builders import CLEAN, QUIRKS, midi_file, note_events

PAPER = HarmonySettings(channels=16, attention_channels=8, hidden_channels=8, window_frames=32, dropout=0)
HEIGHT = frame_height(INPUTS["voices"])
SHARED = replace(PAPER, features=INPUTS["voices"], vocabulary="absolute", share_transpositions=True, frames_per_token=2)
SHARED = replace(SHARED, near_tokens=8, pooled_tokens=4, modulation_head=True, tones_head=True)
NO_TONES, SOUNDS = np.empty((0, 0)), np.ones((12, 24), bool)


def test_transposing_the_input_rotates_the_output():
    torch.manual_seed(0)
    model, frames = HarmonyTransformer(SHARED), torch.rand(2, HEIGHT, 32)
    before, after = model(frames), model(frames.roll(5 * HEIGHT // 12, 1))
    assert torch.allclose(after.change, before.change, atol=1e-4)
    assert torch.allclose(after.modulation, before.modulation, atol=1e-4)
    for moved, original in ((after.chord, before.chord), (after.key, before.key), (after.tones, before.tones)):
        assert torch.allclose(moved, original.roll(5 * original.shape[2] // 12, 2), atol=1e-4)
        assert not torch.allclose(moved, original, atol=1e-2)


def test_every_part_of_the_paper_model_learns():
    model = HarmonyTransformer(PAPER)
    logits = model(torch.rand(2, 88, 32))
    assert (logits.key.shape[2], logits.chord.shape[2]) == (42, 5040)
    # The change head is reached through regionalisation alone.
    (logits.chord.square().mean() + logits.key.square().mean()).backward()
    assert [name for name, parameter in model.named_parameters() if not parameter.grad.any()] == []


@pytest.mark.parametrize(("span", "pooled", "reached"), [(8, 1, 8), (16, 4, 16)])
def test_attention_stays_within_its_block(span, pooled, reached):
    attention, tokens = Attention(SHARED, span, pooled), torch.rand(2, 16, 12, 16, requires_grad=True)
    attention(tokens, tokens)[1, 0].sum().backward()
    assert tokens.grad.abs().sum((2, 3)).bool().tolist() == [[False] * 16, [place < reached for place in range(16)]]


def test_a_passing_note_is_told_from_a_leap():
    def passing(pitches):
        song = load_song(midi_file(note_events([(480 * n, 480 * (n + 1), pitch) for n, pitch in enumerate(pitches)])))
        features = frame_song(song, INPUTS["voices"]).inputs
        return np.flatnonzero(features.reshape(12, -1, features.shape[1])[:, Row.PASSING].any(1)).tolist()

    assert (passing([60, 62, 64]), passing([60, 74, 64]), passing([0, 1, 127, 126])) == ([2], [], [])


@pytest.mark.parametrize(("modulation", "keys"), [(0.9, [0, 14, 0]), (0.01, [0, 0, 0])])
def test_a_change_of_key_costs_more_where_none_is_expected(modulation, keys):
    def certain(*classes):
        return np.array([(token, index, 1) for token, index in enumerate(np.repeat(classes, 4))], CANDIDATE)

    scores = HarmonyScores(
        np.zeros((12, 2)), np.full(12, modulation), certain(0, 1, 0), certain(0, 14 * 12, 0), NO_TONES
    )
    assert decode(scores, SOUNDS, TODAY, Decoding(key_switch=1, key_steadiness=1.5))["key"].tolist() == keys


@pytest.mark.parametrize(("fit_weight", "tonicized"), [(0, 2), (0.4, 9)])
def test_the_chosen_chord_settles_a_doubtful_tonicization(fit_weight, tonicized):
    seen = np.array([(0, 1, 0, 7, chord_class(2, "7", 2), 0), (1, 2, 0, 0, chord_class(7, "7", 7), 0)] * 20, LABEL)
    decoding = Decoding(fit_weight=fit_weight, chord_fit=count_chord_fit([SimpleNamespace(labels=seen)]))
    # E7 in D major, which the key head reads in D a little more than in A.
    chords = np.array([(0, chord_class(4, "7", 4), 1)], CANDIDATE)
    keys = np.array([(0, 4 * 12, 0.6), (0, 4 * 12 + 7, 0.4)], CANDIDATE)
    [segment] = decode(HarmonyScores(np.zeros((1, 2)), np.ones(1), chords, keys, NO_TONES), SOUNDS, TODAY, decoding)
    assert (segment["key"], segment["tonicized"]) == (4, tonicized)


def test_regions_are_averaged_between_changes():
    values = torch.tensor([1.0, 3, 10, 20, 30]).view(1, 5, 1, 1)
    assert regionalise(values, torch.tensor([[-9.0, -9, 9, -9, -9]])).flatten().tolist() == pytest.approx(
        [2, 2, 20, 20, 20]
    )


def test_normalising_has_the_gradient_of_its_formula():
    assert torch.autograd.gradcheck(normalise, torch.randn(2, 3, 12, 2, dtype=torch.float64, requires_grad=True))


def test_blocks_and_weights_are_inverses():
    weight = torch.randn(12, 3, 5)
    assert torch.equal(block_weights(weight_blocks(weight), weight.shape), weight)


@given(st.integers(1, 5000))
def test_windows_cover_the_piece_and_overlap(tokens):
    starts = window_starts(tokens, 128)
    assert (starts[0], starts[-1]) == (0, max(tokens - 128, 0))
    assert all(0 < right - left <= 120 for left, right in itertools.pairwise(starts))


@given(st.integers(0, 10**6))
def test_the_best_path_beats_every_other(seed):
    rng = np.random.default_rng(seed)
    scores, costs = rng.normal(size=(5, 3)), rng.uniform(0, 2, 5)

    def total(path):
        return scores[range(5), path].sum() - (costs[1:] * (np.diff(path) != 0)).sum()

    assert total(best_path(scores, costs)) == pytest.approx(max(map(total, itertools.product(range(3), repeat=5))))


def test_scores_do_not_depend_on_batch_mates():
    model, rng = HarmonyTransformer(SHARED).eval(), np.random.default_rng(0)
    pieces = [rng.random((HEIGHT, frames), np.float32) for frames in (7, 101, 32)]
    for piece, together in zip(pieces, score_harmony(model, pieces, 3), strict=True):
        [alone] = score_harmony(model, [piece], 1)
        assert len(alone.change) == (piece.shape[1] + 1) // 2
        assert together.change == pytest.approx(alone.change, abs=1e-4)
        assert np.bincount(together.keys["token"], together.keys["probability"]) == pytest.approx(
            np.bincount(alone.keys["token"], alone.keys["probability"]), abs=5e-3
        )


@pytest.mark.parametrize(("frames", "window"), [(1, 16), (15, 16), (16, 32), (50, 64), (64, 64)])
def test_a_short_piece_gets_a_short_window(frames, window):
    model, seen = HarmonyTransformer(replace(SHARED, window_frames=64)).eval(), []
    model.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0].shape[2]))
    score_harmony(model, [np.ones((HEIGHT, frames), np.float32)], 1)
    assert seen == [window]


def test_a_short_window_keeps_the_bias_of_each_distance():
    long, short, tokens = Attention(SHARED, 16, 4), Attention(SHARED, 8, 4), torch.rand(2, 8, 12, 16)
    torch.nn.init.normal_(long.distance_bias)
    short.load_state_dict(long.state_dict() | {"distance_bias": long.distance_bias[:, 8:-8]})
    assert torch.allclose(long(tokens, tokens), short(tokens, tokens), atol=1e-6)


def test_the_batch_shrinks_when_memory_runs_out():
    def run(batch):
        if len(batch) > 2:
            raise torch.OutOfMemoryError
        return batch.tolist()

    batches = in_batches(torch.nn.Linear(1, 1), range(7), 8, lambda items: [np.array(items)], run)
    assert list(itertools.chain(*batches)) == list(range(7))


@pytest.mark.parametrize(
    ("path", "on_grid"), [(CLEAN, True), (QUIRKS / "humanised.mid", True), (QUIRKS / "off_grid.mid", False)]
)
def test_files_off_the_grid_are_framed_by_time(path, on_grid):
    assert (frame_song(load_song(path.read_bytes()), INPUTS["pitch_classes"]).grid.accents is not None) == on_grid


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA device")
def test_cuda_agrees_with_the_cpu(analyzer):
    from harmonize import Analyzer

    on_cpu, on_cuda = analyzer.analyze(CLEAN), Analyzer("cuda").analyze(CLEAN)
    assert [chord.roman for chord in on_cuda.chords] == [chord.roman for chord in on_cpu.chords]
    assert on_cuda.authorship.p_human == pytest.approx(on_cpu.authorship.p_human, abs=0.01)
