import json

from harmonize import results
from tests.builders import CLEAN


def test_a_report_encoded_in_blocks_is_the_same(analyzer, monkeypatch):
    analysis = analyzer.analyze(CLEAN)
    whole, dumps, sizes = analysis.to_json(), json.dumps, []
    monkeypatch.setattr(results, "_BLOCK", 3)
    monkeypatch.setattr(
        json, "dumps", lambda *given, **options: sizes.append(len(text := dumps(*given, **options))) or text
    )
    assert analysis.to_json() == whole
    assert max(sizes) < len(whole) / 4
