"""The whole analysis on one line; `report.schema.json` describes it."""

from harmonize.results import Analysis


def json_line(analysis: Analysis) -> bytes:
    return analysis.to_json() + b"\n"
