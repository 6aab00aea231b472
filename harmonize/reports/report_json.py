"""The whole analysis on one line; `report.schema.json` describes it."""

import json

from harmonize.results import Analysis


def json_line(analysis: Analysis) -> bytes:
    return json.dumps(analysis.to_dict()).encode() + b"\n"
