"""The few lines that end a run over many files."""

from collections import Counter, defaultdict

from harmonize.batch.job import Outcome

_MOST_LISTED = 6


class Tally:
    def __init__(self) -> None:
        self.total = self.kept = 0
        self._counts: defaultdict[str, Counter[str]] = defaultdict(Counter)

    @property
    def failed(self) -> int:
        return self._counts["Status"]["error"]

    def add(self, outcome: Outcome) -> None:
        summary = outcome.summary
        self.total += 1
        self.kept += len(outcome.kept)
        self._counts["Status"].update([summary.status, *["resumed"] * outcome.resumed])
        self._counts["Warnings"].update(summary.warnings.split())
        for title, value in (("Keys", summary.key), ("Verdicts", summary.verdict), ("Failures", summary.error_code)):
            if value:
                self._counts[title][value] += 1

    def lines(self, seconds: float) -> list[str]:
        status = self._counts["Status"]
        resumed = f" ({status['resumed']:,} done earlier)" if status["resumed"] else ""
        ends = f"{status['ok']:,} ok, {status['empty']:,} empty, {self.failed:,} failed"
        files = f"{self.total:,} file{'s' * (self.total != 1)}"
        lines = [f"{files} in {seconds:.1f} s: {ends}{resumed}"]
        for title in ("Keys", "Verdicts", "Warnings", "Failures"):
            if counts := self._counts[title].most_common():
                listed = counts if title == "Failures" else counts[:_MOST_LISTED]
                others = sum(count for _, count in counts[len(listed) :])
                parts = [f"{name} {count:,}" for name, count in [*listed, *[("other", others)] * bool(others)]]
                lines.append(f"  {title + ':':<10}{', '.join(parts)}")
        if self.kept:
            lines.append(f"  {'Kept:':<10}{self.kept:,} output{'s' * (self.kept != 1)} that you changed")
        return lines
