import itertools
import pickle

import pytest

import harmonize
from tests.builders import CLEAN, QUIRKS


def test_a_path_or_bytes():
    by_path, by_bytes = harmonize.analyze(str(CLEAN)), harmonize.analyze(CLEAN.read_bytes())
    assert (by_path.key, by_path.chords[0].roman, by_path.file, by_bytes.file) == ("F major", "I", str(CLEAN), None)
    assert (by_bytes.chords, by_bytes.authorship) == (by_path.chords, by_path.authorship)
    assert 0 < by_path.authorship.p_human < 1


def test_one_bad_file_raises_and_one_of_many_is_a_result(analyzer):
    with pytest.raises(harmonize.HarmonizeError, match="cannot read") as raised:
        analyzer.analyze("missing.mid")
    assert pickle.loads(pickle.dumps(raised.value)).code == "not_found"
    results = analyzer.analyze_many([CLEAN, b"junk", QUIRKS, QUIRKS / "no_notes.mid"])
    assert [result.status for result in results] == ["ok", "error", "error", "empty"]


def test_analyze_many_is_lazy(analyzer):
    assert next(analyzer.analyze_many(itertools.repeat(CLEAN))).key == "F major"


def test_only_one_model():
    harmony, authorship = (harmonize.analyze(CLEAN, only=only) for only in ("harmony", "authorship"))
    assert (harmony.authorship, harmony.versions["authorship"], authorship.key, authorship.chords) == (None,) * 4
    assert harmony.chords
    assert authorship.authorship
