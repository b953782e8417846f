import pytest


def test_a_stub_stops_its_cell_with_a_note(student):
    shown = student.run("print('before')\ncentred = centre(measurements)\nprint('after')")
    assert (shown.error, shown.traceback) == ("", "")
    assert "before" in shown.text and "waiting for `centre`" in shown.text and "after" not in shown.text


def test_cells_further_down_the_chain_wait_too(student):
    student.run("doubled = 2 * scores")
    shown = student.run("def show(): print(doubled)\nshow()")
    assert not shown.error
    assert "waiting for `standardise`" in shown.text and "It needs `doubled`" in shown.text


def test_a_container_that_was_never_filled_waits_too(student):
    student.run("results = {}\nfor key in 'ab':\n    results[key] = centre(measurements)")
    shown = student.run("results['a']")
    assert not shown.error
    assert "waiting for `centre`" in shown.text and "KeyError: 'a'" in shown.text


def test_a_stub_in_a_class_is_recognised(student):
    student.run("class span:\n    def forward(self):\n        raise NotImplementedError")
    assert "waiting for `span`" in student.run("span().forward()").text


@pytest.mark.parametrize(
    ("code", "error"),
    [
        ("scroes", "NameError"),
        ("measurements[99]", "IndexError"),
        ("measurements[99]\nscores", "IndexError"),
        ("scores = []\nscores[0]", "IndexError"),
        ("def (", "SyntaxError"),
        ("return 1", "SyntaxError"),
        ("def mine(): raise NotImplementedError\nmine()", "NotImplementedError"),
        ("def centre(table): raise NotImplementedError('for Long')\ncentre(1)", "NotImplementedError"),
        ("def centre(table): return tabel\ncentre(1)", "NameError"),
    ],
)
def test_real_errors_still_show(student, code, error):
    shown = student.run(code)
    assert shown.error == error and error in shown.traceback
    assert "waiting" not in shown.text and "unfinished.py" not in shown.traceback


def test_once_the_cell_has_run_its_variables_excuse_nothing(student):
    student.solve()
    assert student.run("scores[99]").error == "IndexError"
    student.run("def centre(table): raise NotImplementedError\nlater = centre(1)")
    student.run("later = []")
    assert student.run("later[0]").error == "IndexError"


def test_running_the_set_up_again_leaves_one_set_of_hooks(student):
    count = "len(get_ipython().events.callbacks['post_run_cell'])"
    before = student.run(count).text
    student.run_all()
    assert student.run(count).text == before


def test_a_cell_does_not_wait_for_an_exercise_that_has_been_written(student):
    student.run("def standardise(table): return table")
    text = student.run("doubled = 2 * scores").text
    assert "Run an earlier cell again" in text and "waiting" not in text


def test_a_slow_cell_stops_at_its_start(student):
    assert student.run("grader.needs('span')\nprint('slow')").text.startswith(
        "This cell is waiting for `span`"
    )
    student.run("def span(values): return 0, 0")
    assert student.run("grader.needs('span')\nprint('slow')").text == "slow\n"
