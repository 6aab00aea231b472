import re
import shutil

import pytest

from tests.batch.folders import put, rows
from tests.builders import CLEAN, QUIRKS, ROOT


def test_the_pandas_example_keeps_one_of_each_song(analyze):
    pytest.importorskip("pandas")
    for path in (CLEAN, QUIRKS / "ppq_96.mid", QUIRKS / "type0.mid", QUIRKS / "web_page.mid"):
        put(f"in/{path.name}", path.read_bytes())
    analyze(shutil.make_archive("lmd_full", "gztar", "in"), "-f", "none", out="results")
    page = (ROOT / "docs" / "collections.md").read_text(encoding="utf-8")
    # The thresholds are lifted, so that this does not pin the models' opinions.
    code = re.sub(r">= [\d.]+", ">= 0", re.search("```python\n(.*?)```", page, re.DOTALL)[1])
    names = {}
    exec(code.replace("likely_generated", "none"), names)
    assert (len(rows("results")), len(names["wanted"]), len(names["unique"])) == (4, 3, 1)
