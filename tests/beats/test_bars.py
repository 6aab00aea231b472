"""The bars that an analysis reports, with the shipped weights."""

import shutil

import numpy as np
import pytest

import harmonize
from harmonize.beats.click import may_ignore_grid
from harmonize.errors import HarmonizeError
from harmonize.midi.reading import load_song
from tests.builders import CLEAN, ROOT, block_chords, meta, meter, midi_file, note_events, notes_of
from tests.cases import CASES, ROWS, is_right

CHORDS = [(36, 55, 60, 64), (45, 57, 60, 64), (41, 57, 60, 65), (43, 55, 59, 62)] * 2
# In beats: (start, length, the chord's tones that are struck).
BLOCKS = 4, [(0, 4, [0]), *((beat, 0.9, [1, 2, 3]) for beat in range(4))]
WALTZ = 3, [(0, 2.8, [0]), (1, 0.8, [1, 2, 3]), (2, 0.8, [1, 2, 3])]
BROKEN = 4, [(0, 4, [0]), *((step / 2, 0.5, [(1, 2, 3, 2)[step % 4]]) for step in range(8))]
SIXTEENTHS = 4, [(0, 4, [0]), *((step / 4, 0.25, [(1, 2, 3, 2)[step % 4]]) for step in range(16))]
HELD = 4, [(0, 4, [0, 1, 2, 3])]
LILT = 2, [(0, 2, [0]), *((step / 3, 0.33, [step % 3 + 1]) for step in range(6))]


def written(figure):
    beats, strokes = figure
    return [
        (bar * beats + start, bar * beats + start + length, chord[tone])
        for bar, chord in enumerate(CHORDS)
        for start, length, tones in strokes
        for tone in tones
    ]


def tempo(per_minute):
    return 0, meta(0x51, round(6e7 / per_minute).to_bytes(3, "big"))


def take(figure, per_minute, slowing=0.0, pickup=False, file_tempo=120, wander=0.02, lead=0.7):
    """A file played without a click, and the seconds of its downbeats."""
    rng, beats = np.random.default_rng(0), np.arange(-1, 8 * figure[0] + 1)
    periods = 60 / per_minute * (1 + slowing * beats / beats[-1]) * rng.normal(1, wander, len(beats))
    seconds = lead + np.cumsum(periods)
    notes = [
        (*(round(8 * file_tempo * (np.interp(beat, beats, seconds) + rng.normal(0, 0.008))) for beat in times), pitch)
        for *times, pitch in [(-1, -0.1, 67)] * pickup + written(figure)
    ]
    return midi_file([tempo(file_tempo), *note_events(notes)]), seconds[1 : -1 : figure[0]]


def on_grid(figure, shift=0, *events):
    notes = [
        (max(round(480 * start) + shift, 0), round(480 * end) + shift, pitch) for start, end, pitch in written(figure)
    ]
    return midi_file([tempo(100), (0, meter(figure[0], 4)), *events, *note_events(notes)])


def bar_lines(result):
    return [bar.start_tick for bar in result.bars if bar.number > 0]


@pytest.mark.parametrize(
    "name",
    [name for name, row in ROWS.items() if row["kind"] in ("what sounds", "bars") and row["chords"]],
)
def test_a_case(analyzer, name):
    check = ROWS[name]["check"]
    if check.startswith("with --tracks"):
        analyzer = harmonize.Analyzer("cpu", weights="bundled", only="harmony", tracks=check.split()[-1])
    result = analyzer.analyze(CASES / name)
    assert is_right(result, ROWS[name]), (result.key, [chord.symbol for chord in result.chords])
    if check == "changes on downbeats":
        assert {chord.start_tick for chord in result.chords[1:]} <= set(bar_lines(result))
        assert len(bar_lines(result)) == 8
    elif check.startswith("starts"):
        assert [f"{chord.bar}:{chord.beat:.3g}" for chord in result.chords] == check.split()[1:]
    elif check.startswith("ends at quarter"):
        assert result.chords[-1].end_tick / result.ticks_per_beat == pytest.approx(int(check.split()[-1]), abs=0.1)


def test_the_case_of_a_midi_2_clip(cli):
    ended = cli("analyze", CASES / "midi2_clip.mid")
    assert ended.status == 1
    assert "MIDI 2.0" in ended.err


@pytest.mark.parametrize("name", ["pushed.mid", "no_click.mid", "unmarked_pickup.mid"])
def test_the_chart_shows_one_chord_to_a_bar(cli, tmp_path, name):
    cli("analyze", CASES / name, "-f", "chart", "-o", "out")
    [chart] = (tmp_path / "out").glob("*.chart.txt")
    bars = [bar.split() for line in chart.read_text().splitlines() if "|" in line for bar in line.split("|")[1:-1]]
    chords = [[word for word in bar if any(letter in word for letter in "ABCDEFG%")] for bar in bars if bar]
    assert [len(bar) for bar in chords if bar] in ([1] * 8, [1] * 9)


@pytest.mark.parametrize(
    ("figure", "per_minute", "options"),
    [
        (BLOCKS, 92, {}),
        (BLOCKS, 104, {"slowing": 0.3}),
        (BLOCKS, 84, {"pickup": True}),
        (BLOCKS, 97, {"file_tempo": 100}),
        (BLOCKS, 80, {"wander": 0, "lead": 0.5}),
        (WALTZ, 112, {}),
        (WALTZ, 132, {"pickup": True}),
        (BROKEN, 96, {}),
        (LILT, 100, {}),
        (HELD, 88, {}),
        (HELD, 120, {"slowing": 0.2, "pickup": True}),
    ],
)
def test_a_take_without_a_click_gets_its_own_bars(analyzer, figure, per_minute, options):
    data, downbeats = take(figure, per_minute, **options)
    result = analyzer.analyze(data)
    whole = [bar for bar in result.bars if bar.number > 0]
    assert result.timing == "free"
    assert result.bars[0].number == (not options.get("pickup"))
    assert [bar.beat_seconds[0] for bar in whole] == pytest.approx(downbeats, abs=0.05)
    assert {len(bar.beat_seconds) for bar in whole} == {figure[0]}
    assert {chord.start_tick for chord in result.chords[1:]} <= set(bar_lines(result))


def test_a_take_to_the_click_keeps_the_grid(analyzer):
    result = analyzer.analyze(take(BLOCKS, 120, wander=0, lead=1)[0])
    assert (result.timing, bar_lines(result)[:3]) == ("grid", [0, 1920, 3840])


@pytest.mark.parametrize(
    ("figure", "shift"), [(BLOCKS, 480), (BLOCKS, 960), (BLOCKS, 1440), (WALTZ, 480), (WALTZ, 960), (BROKEN, 240)]
)
def test_an_unmarked_pickup_is_bar_0(analyzer, figure, shift):
    result = analyzer.analyze(on_grid(figure, shift, *note_events([(0, shift, 67)])))
    assert (result.timing, result.bars[0].number) == ("grid", 0)
    assert bar_lines(result) == [shift + 480 * figure[0] * bar for bar in range(8)]


@pytest.mark.parametrize("shift", [-25, 30, 500])
def test_bar_lines_follow_a_grid_that_is_some_ticks_out(analyzer, shift):
    result = analyzer.analyze(on_grid(SIXTEENTHS, shift))
    assert bar_lines(result)[1:] == [chord.start_tick for chord in result.chords[1:]]
    assert bar_lines(result)[1:] == pytest.approx([shift + 1920 * bar for bar in range(1, 8)], abs=1)


@pytest.mark.parametrize("shift", [-25, -55, 40])
def test_a_displaced_grid_at_the_default_tempo_is_still_the_grid(analyzer, shift):
    result = analyzer.analyze(on_grid(SIXTEENTHS, shift, tempo(120)))
    assert result.timing == "grid"
    assert bar_lines(result)[1:] == pytest.approx([shift + 1920 * bar for bar in range(1, 8)], abs=1)


def test_a_last_chord_that_rings_on_adds_no_bars(analyzer):
    data, _ = take(BLOCKS, 92)
    notes = notes_of(load_song(data))
    result = analyzer.analyze(
        midi_file(note_events([*notes[:-3], *((start, end + 6000, pitch) for start, end, pitch in notes[-3:])]))
    )
    assert [len(bar.beat_seconds) for bar in result.bars] == [4] * 8


def test_pushed_chords_move_no_bar_line(analyzer):
    assert bar_lines(analyzer.analyze(CASES / "pushed.mid")) == list(range(0, 8 * 1920, 1920))


def test_a_meter_of_one_beat_says_nothing_of_the_bars(analyzer):
    result = analyzer.analyze(on_grid(BLOCKS, 0, (0, meter(1, 4))))
    assert bar_lines(result) == list(range(0, 8 * 1920, 1920))


@pytest.mark.parametrize(
    "data",
    [CLEAN.read_bytes(), on_grid(LILT), on_grid(SIXTEENTHS, -25), midi_file(note_events(block_chords(CHORDS)))],
)
def test_music_on_the_grid_never_reaches_the_network(data):
    assert not may_ignore_grid(load_song(data))


@pytest.mark.parametrize("seed", range(12))
def test_bars_hold_all_of_any_stray_notes(analyzer, seed):
    rng = np.random.default_rng(seed)
    starts = np.cumsum(rng.exponential(rng.choice([20, 300, 30000]), rng.choice([4, 6, 40]))).astype(int).tolist()
    notes = [(start, start + int(rng.integers(1, 3000)), int(rng.integers(40, 80))) for start in starts]
    result = analyzer.analyze(midi_file(note_events(notes)))
    assert (np.diff([beat for bar in result.bars for beat in bar.beat_seconds]) > 0).all()
    assert (np.diff([bar.number for bar in result.bars]) == 1).all()
    edges = [tick for chord in result.chords for tick in (chord.start_tick, chord.end_tick)]
    assert edges == sorted(edges)


def test_weights_without_a_tracker_get_the_bundled_one(analyzer, tmp_path):
    shutil.copy(ROOT / "weights" / "harmony.safetensors", tmp_path)
    own = harmonize.Analyzer("cpu", weights=tmp_path, only="harmony").analyze(CASES / "no_click.mid")
    assert own.bars == analyzer.analyze(CASES / "no_click.mid").bars
    (tmp_path / "beats.safetensors").write_bytes(b"damaged")
    with pytest.raises(HarmonizeError, match=r"beats\.safetensors"):
        harmonize.Analyzer("cpu", weights=tmp_path, only="harmony")
