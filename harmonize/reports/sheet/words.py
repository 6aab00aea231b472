"""What every drawing of the sheet says in the same words: the facts under the title, and the legend."""

from harmonize.reports.labels import key_name
from harmonize.reports.sheet.model import Sheet

SIMILE, SILENCE, PUSH, OFF_BEAT, DOUBT = "%", "N.C.", ">", "&", "?"


def facts(sheet: Sheet) -> list[str]:
    if not sheet.key:
        return []
    origin = f" (transposed from {key_name(sheet.original_key)})" if sheet.original_key else ""
    return [key_name(sheet.key) + origin, str(sheet.meter), str(sheet.tempo)]


def legend(sheet: Sheet) -> dict[str, str]:
    """The meaning of each sign that the sheet uses, by what the sign is for."""
    measures = sheet.written
    drawn = [measure for measure in measures if not measure.simile]
    cells = [cell for measure in drawn for cell in measure.cells]
    share = sheet.share_in_doubt
    signs = {
        "beat": ("beat", any(len(measure.cells) > 1 for measure in drawn)),
        "simile": ("bar before again", len(drawn) < len(measures)),
        "push": ("pushed early", any(cell.pushed for cell in cells)),
        "off beat": ("off the beat", any(cell.at % bar.meter.beat for bar in drawn for cell in bar.cells)),
        "doubt": (f"most doubtful ({share:.0%} are)" if share else "doubtful", any(cell.doubtful for cell in cells)),
        "repeat": ("N times through", any(measure.times for measure in measures)),
        "ending": ("endings", any(measure.ending for measure in measures)),
        "silence": ("no chord", not all(cell.named for cell in cells)),
    }
    return {name: meaning for name, (meaning, is_used) in signs.items() if is_used}
