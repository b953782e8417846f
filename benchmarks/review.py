"""How long a marker waits in `cpsy review`, from the key to the screen, in headless Chromium.

The class is generated, and its students are not real. Twenty submissions are graded, and their results are
stored again under other names, each with written answers of its own and a figure above every question.
"""

import argparse
import base64
import io
import re
import shutil
import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from playwright.sync_api import Page, sync_playwright

from autograder.course.model import Course
from autograder.grade.record import WrittenAnswer
from autograder.gradebook.book import Book
from autograder.gradebook.final_grade import mark_key, marked_work
from autograder.gradebook.records import Entry, Mark, digest
from autograder.gradebook.rubric import model_answer, rubric
from autograder.intake.people import Student
from benchmarks.bench import CPSY
from benchmarks.generated_class import Generator, student

ASSIGNMENT, GRADED, MARKED = "hw1_training", 20, 80
TARGET = 100  # ms
# Resolves once the page shows the result of a key, and the next frame is due.
TIMED = """async key => {
  const address = location.href, start = performance.now();
  const status = document.querySelector("#status");
  const isDone = () => key === "n" ? location.href !== address : status.textContent === "Saved";
  document.body.dispatchEvent(new KeyboardEvent("keydown", {key, bubbles: true}));
  const changes = {childList: true, subtree: true};
  await new Promise(done => new MutationObserver(() => isDone() && done()).observe(document.body, changes));
  await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""


def figure(number: int) -> str:
    drawing, file = Figure(figsize=(9, 3.5)), io.BytesIO()
    drawing.subplots().plot(np.random.default_rng(number).normal(size=(200, 3)).cumsum(axis=0))
    drawing.savefig(file)
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"


def enlarge(book: Book, size: int) -> None:
    """All is marked but the answers that the benchmark will mark, as near the end of the work."""
    run, marks = book.finished_run(), book.marks()
    originals, figures = [book.stored(student(n)) for n in range(GRADED)], list(map(figure, range(GRADED)))
    run.entries = [Entry([Student(student(n))]) for n in range(size)]
    for n in range(size):
        picture, questions = figures[n % GRADED], run.outline.questions
        shown = [f"![figure](picture:{digest(picture)})"]
        answers = {each.name: WrittenAnswer(f"{model_answer(each)} $x_{{{n}}}$", shown) for each in questions}
        book.save_graded(
            student(n), graded := replace(originals[n % GRADED], answers=answers), {digest(picture): picture}
        )
        work = marked_work(run.outline, graded)
        marks.marks[student(n)] = {
            mark_key(each): Mark(None, "", work[mark_key(each)], list(rubric(each, marks)))
            for each in questions[n < MARKED + 1 :]
        }
    book.save(marks)
    book.save(run)


def mark(page: Page, out: Path) -> dict[str, list[float]]:
    with subprocess.Popen(
        [*CPSY, "review", out, "--port", "0", "--no-browser"], stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            page.goto(re.findall(r"http://\S+", server.stdout.readline())[0])
            page.get_by_role("button", name="Start").click()
            page.keyboard.press("n")
            page.wait_for_url("**/questions/*/*")
            times: dict[str, list[float]] = {"a": [], "n": []}
            for key in "an" * MARKED:
                page.wait_for_timeout(150)  # a very quick marker
                times[key].append(page.evaluate(TIMED, key))
            return times
        finally:
            server.kill()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[100, 1000])
    sizes = parser.parse_args().sizes
    with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
        folder = Path(scratch)
        Generator(Course(None).assignment(ASSIGNMENT)).write_class(folder / "class", GRADED)
        subprocess.run(
            [*CPSY, "grade", ASSIGNMENT, folder / "class", "--out", folder / "out"],
            check=True,
            capture_output=True,
        )
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        print(
            f"| Students | Step, {MARKED} times | Median | 95th percentile (target {TARGET} ms) |\n|---|---|---|---|"
        )
        for size in sizes:
            enlarge(Book(out := shutil.copytree(folder / "out", folder / str(size))), size)
            for step, times in zip(("Save", "Next answer"), mark(browser.new_page(), out).values()):
                print(
                    f"| {size:,} | {step} | {np.median(times):.0f} ms | {np.percentile(times, 95):.0f} ms |"
                )


if __name__ == "__main__":
    main()
