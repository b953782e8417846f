"""Where the modules that version 0.1 had under cpsy_core are now.

A course from that version gets this file in its students' package, even when it uses nothing else from here.
"""

from cpsy_check.forwarding import Split, forward

ENGINE = {
    "values": "compare plain",
    "reading": "program statements",
    "running": "attempt calling chance forbidden workspace",
    "judging": "diagnosis ladder",
    "probes": "gradient_measure gradient_probes randomness torch_probes",
}
NOTEBOOK = "grader live panel public report saved submission unfinished"
HELPERS = """attention convolution fitting generalization generative moons networks regularization sequences
    training units"""

forward(
    {
        "cpsy_core.checking": Split(["cpsy_check"]),
        "cpsy_core.checking.frozen": "cpsy_check.cases",
        "cpsy_core.checking.notebook": "cpsy_check.reading.cells",
        "cpsy_core.checking.plan": Split(["cpsy_check.reading.needs", "cpsy_check.reading.plan"]),
        "cpsy_core.checking.written": Split(["cpsy_check.reading.labels", "cpsy_check.reading.written"]),
        "cpsy_core.notebook": Split([]),
        **{
            f"cpsy_core.checking.{name}": f"cpsy_check.{package}.{name}"
            for package, names in ENGINE.items()
            for name in names.split()
        },
        **{f"cpsy_core.notebook.{name}": f"cpsy_check.notebook.{name}" for name in NOTEBOOK.split()},
        **{f"cpsy_core.{name}": f"cpsy_core.helpers.{name}" for name in HELPERS.split()},
    }
)
