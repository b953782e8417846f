"""The findings of the solved notebooks, as a page of Markdown."""

from collections.abc import Iterable, Sequence

from autograder.findings import Finding
from autograder.findings.solved_run import SolvedRun

INTRODUCTION = """\
# The lectures' results beside ours

`cpsy results --out FILE` runs every solved notebook and writes this page. An **exact** result depends on
neither data nor seed. A **near** one should agree within sampling error. A **pattern** comes from other data
than ours, so only its direction can agree. The tests assert every claim; a row without one is only shown.
"""


def markdown(runs: Sequence[SolvedRun]) -> str:
    lines = [INTRODUCTION]
    for run in runs:
        lines += [f"## {run.assignment}", ""]
        lines += [f"The notebook ran in {run.seconds:.0f} s, with a peak of {run.peak_mb:,.0f} MB.", ""]
        lines += [_row(["Result", "Kind", "Lecture", "Ours", "Claim", "Why they differ"]), _row(["---"] * 6)]
        lines += [_row([f.what, f.kind, f.lecture, f.ours, _claim(f), f.why]) for f in run.findings] + [""]
    return "\n".join(lines)


def _claim(finding: Finding) -> str:
    if finding.holds is None:
        return ""
    return f"{'Holds' if finding.holds else '**Fails**'}: {finding.claim or 'equal'}"


def _row(cells: Iterable[str]) -> str:
    return "| " + " | ".join(" ".join(cell.replace("|", "\\|").split()) for cell in cells) + " |"
