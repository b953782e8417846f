import threading
import time
import zipfile

import pytest

from autograder.course.keys import build_key, sandbox_for
from autograder.course.variants import alternative_sources, mistake_source
from autograder.grade.grader import Grader
from autograder.grade.work import Work
from cpsy_check.reading.cells import read_notebook


def check(student, name):
    shown = student.run(f"grader.check({name!r})")
    assert not shown.error, shown.traceback
    return shown.text


def test_a_stub_is_not_started_and_a_right_answer_passes(student):
    assert check(student, "centre").startswith("`centre`: not started (4 points)")
    student.solve()
    text = check(student, "centre")
    assert "passes 1 of 1 public case" in text and "Hidden cases decide 3 of its 4 points" in text


def test_a_known_mistake_gets_its_hint_and_an_unknown_one_gets_none(student):
    student.run("def centre(table): return table - table.mean()")
    text = check(student, "centre")
    assert "known mistake: one grand mean" in text and "Each column has a mean of its own." in text
    student.run("def centre(table): return table * 2")
    text = check(student, "centre")
    assert "known mistake" not in text and "`result[0, 0]` is 2, but should be -2" in text
    assert "table = array([[ 1., 10.]," in text


def test_an_error_shows_its_line_and_what_was_printed_as_text(student):
    student.run("def centre(table):\n    print('<img src=x>')\n    raise ValueError('<script>`<b>`')")
    shown = student.run("grader.check('centre')")
    assert "line 3 of its cell" in shown.text and "<img src=x>" in shown.text
    assert "&lt;script&gt;" in shown.html
    assert not any(tag in shown.html for tag in ("<script", "<img", "<b>"))


def test_code_above_a_raise_that_was_left_in_is_not_called_untouched(student):
    student.edit("def centre", "# YOUR CODE HERE", "# YOUR CODE HERE\n    means = table.mean(0)")
    assert "your code reaches `raise NotImplementedError`, at line 5" in check(student, "centre")


def test_nor_is_code_below_it(student):
    student.edit("def centre", "NotImplementedError", "NotImplementedError\n\n    return table")
    assert "your code reaches `raise NotImplementedError`, at line 4" in check(student, "centre")


def test_an_untouched_stub_may_have_other_code_after_it(student):
    student.edit("def centre", "NotImplementedError", "NotImplementedError\n\nprint('hello')")
    assert check(student, "centre").startswith("`centre`: not started")


@pytest.mark.parametrize("helper", ["", "def centre(table): return table"])
def test_it_names_the_earlier_exercise_to_fix(student, helper):
    student.run(helper)
    student.run("def centred(t): return [centre(t) for _ in 'a'][0]")
    student.run("def standardise(table): return centred(table) / centred(table).std(0)")
    text = check(student, "standardise")
    assert "Fix `centre` first" in text and "known mistake" not in text


def test_a_failing_exercise_that_is_not_used_is_not_blamed(student):
    student.run("def standardise(table): return table")
    assert "Fix" not in check(student, "standardise")


def test_a_forbidden_call_is_named_and_works_again_afterwards(student):
    student.run("from scipy.stats import zscore as z\ndef standardise(table): return z(table)")
    assert "`scipy.stats.zscore` is not allowed" in check(student, "standardise")
    assert student.run("z([1, 3]).tolist()").text == "[-1.0, 1.0]"


def test_names_that_are_wrong_get_a_plain_message(student):
    shown = student.run("grader.check('center')")
    assert shown.traceback == "There is no exercise 'center'. Choose from: centre, standardise, span."
    student.run("del centre; span = 3")
    assert "`centre` is not defined" in check(student, "centre")
    assert "`span` is no longer a function" in check(student, "span")


def test_the_live_check_the_closing_check_and_the_grader_agree(student, assignment):
    student.solve()
    with sandbox_for(assignment) as sandbox:
        judge = Grader(build_key(assignment, sandbox), sandbox)
        for name in assignment.exercises:
            cell, mistakes = student.cell(f"def {name}"), assignment.checks(name).exercise.mistakes
            wrong = [mistake_source(assignment, name, mistake) for mistake in mistakes]
            for cell.source in [*wrong, *alternative_sources(assignment, name)]:
                student.run(cell.source)
                work = Work(read_notebook(student.save().read_bytes(), "toy.ipynb"))
                graded = judge.grade(work, only=[name]).exercise(name)
                assert float(student.run(f"grader.check({name!r}).score").text) == graded.public_score
                (case,) = graded.tier(hidden=False)
                for text in (check(student, name), student.run("grader.check_submission()").text):
                    assert f"`{name}`: passes {int(case.passed)} of 1" in text and case.message in text
                    assert all(hint in text for hint in graded.public_hints.values())
                assert check(student, name).count("known mistake") == len(graded.public_hints)


def test_check_all_gives_otters_results(student):
    student.solve()
    student.run("def span(values): return 0, 0")
    shown = student.run("results = grader.check_all(); print(results.total, results.possible); results")
    assert shown.text.startswith("2.0 2.5")
    assert "centre</code>: passes 1 of 1" in shown.html and "span</code>: passes 0 of 1" in shown.html


def test_a_plain_otter_notebook_can_run_the_test_files(student):
    student.solve()
    student.run("def span(values): return 0, 0")
    student.run("import otter; plain = otter.Notebook(tests_dir=grader._tests_dir)")
    assert "All test cases passed" in student.run("plain.check('centre')").text
    assert "`lowest` is 0, but should be -1" in student.run("plain.check('span')").text


def test_export_zips_this_notebook_among_others(student):
    student.save("mine.ipynb")
    (student.folder / "damaged.ipynb").write_text("{")
    assert not student.run("grader.export()").error
    (path,) = student.folder.glob("mine_*.zip")
    assert zipfile.ZipFile(path).read("mine.ipynb") == (student.folder / "mine.ipynb").read_bytes()


def test_a_damaged_neighbour_or_a_changed_folder_does_no_harm(student):
    (student.folder / "damaged.ipynb").write_text("{")
    student.solve()
    student.save()
    student.run("os.mkdir('away'); os.chdir('away')")
    assert "passes 1 of 1" in check(student, "span")
    assert "ready to submit" in student.run("grader.check_submission()").text


LOOPS = "def span(values):\n    print('on my way')\n    open('looping', 'w').close()\n    while True: pass"


def test_an_endless_loop_is_stopped_at_the_limit_with_its_line_and_its_prints(student):
    student.run("grader._public.seconds['span'] = 0.3")
    student.run(LOOPS)
    text = check(student, "span")
    assert "`span` timed out: it was still running after 0.3 s, at line 4" in text and "on my way" in text


def test_stop_shows_the_students_line_and_none_of_ours(student, kernel_manager):
    def press_stop():
        while not (student.folder / "looping").exists():
            time.sleep(0.01)
        time.sleep(0.1)
        kernel_manager.interrupt_kernel()

    student.run(LOOPS)
    threading.Thread(target=press_stop, daemon=True).start()
    shown = student.run("grader.check('span')")
    assert "when you pressed Stop, at line 4" in shown.text and "on my way" in shown.text
    assert shown.traceback == "You stopped this check."


def test_a_slip_is_pointed_to_and_not_shown(student):
    student.solve()
    student.edit("def centre", "table - column_means", "table * column_means")
    shown = student.run("grader.check('centre')").text
    assert "Where to look" in shown and "table * column_means" in shown and "table - " not in shown
