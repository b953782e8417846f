"""`cpsy canvas pull` and `cpsy canvas push`."""

from pathlib import Path
from typing import Annotated

import typer

from autograder.commands.grading import Graded, interruptible
from autograder.errors import StaffError

app = typer.Typer(
    no_args_is_help=True,
    help="Fetch submissions from Canvas, and send grades back. Needs an access token in CANVAS_TOKEN.",
)

Page = Annotated[str, typer.Argument(metavar="ADDRESS", help="Of the assignment's page in Canvas.")]


@app.command()
def pull(
    page: Page,
    out: Annotated[
        Path, typer.Option(metavar="FOLDER", help="For the submissions. Give it to `cpsy grade`.")
    ],
) -> None:
    """Fetch the submissions with their times, due dates, groups and excusals. Run it again for newer work."""
    with interruptible("Run the same command to go on."):
        from autograder.workflows.canvas import pull_class

        if not pull_class(page, out):
            raise typer.Exit(1)


@app.command()
def push(
    page: Page,
    out: Graded,
    yes: Annotated[bool, typer.Option("--yes", help="Write without asking.")] = False,
    feedback: Annotated[bool, typer.Option(help="Attach each feedback page to a comment.")] = True,
    unmarked_as_zero: Annotated[
        bool, typer.Option("--unmarked-as-zero", help="Include students with unmarked answers.")
    ] = False,
) -> None:
    """List what would change in Canvas, ask, and write it. Run twice, it repeats nothing."""
    with interruptible("Run the same command to go on. It repeats nothing."):
        from autograder.workflows.canvas import push_grades

        def confirm() -> bool:
            try:
                return yes or typer.confirm("Write this to Canvas?")
            except typer.Abort:
                raise StaffError("Nothing was written. To write without being asked, give --yes.") from None

        if not push_grades(page, out, confirm, feedback, unmarked_as_zero):
            raise typer.Exit(1)
