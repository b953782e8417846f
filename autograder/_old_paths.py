"""Where the modules that version 0.1 had under autograder are now."""

from cpsy_check.forwarding import Split, forward

forward(
    {
        "autograder.demo": "autograder.workflows.demo",
        "autograder.grade.marking": Split(
            ["autograder.grade.case_results", "cpsy_check.judging.scoring", "cpsy_check.judging.diagnosis"],
            {"judge_all": "judge_cases"},
        ),
        "autograder.grade.seat": Split(["autograder.grade.worker_slot"], {"Seat": "WorkerSlot"}),
        "autograder.gradebook.batch": "autograder.workflows.batch",
        "autograder.gradebook.formgrader": Split(["autograder.workflows.formgrader"]),
        "autograder.gradebook.from_formgrader": "autograder.formgrader.marks",
        "autograder.gradebook.grading": "autograder.workflows.grade_class",
        "autograder.gradebook.marking_notebook": "autograder.formgrader.notebook",
        "autograder.gradebook.marks": "autograder.workflows.decisions",
        "autograder.gradebook.publish": Split(
            ["autograder.workflows.publish"], {"standings": "final_grades"}
        ),
        "autograder.gradebook.standing": Split(
            ["autograder.gradebook.final_grade"], {"Standing": "FinalGrade"}
        ),
        "autograder.intake.exports": "autograder.intake.timed_downloads",
        "autograder.release.bundles": "autograder.workflows.bundle",
    }
)
