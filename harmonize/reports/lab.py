"""Start, end and Harte label, as chord-recognition tools read them. Silence is N."""

from harmonize.reports.subject import Subject


def render(subject: Subject) -> bytes:
    lines, reached = [], 0.0
    for chord in subject.labels:
        for end, label in ((chord.start_seconds, "N"), (chord.end_seconds, chord.harte)):
            if end > reached:
                lines.append(f"{reached:.4f}\t{end:.4f}\t{label}\n")
                reached = end
    return "".join(lines).encode()
