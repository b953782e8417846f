"""The report and Formgrader, in headless Chromium."""

import base64
import io
import re
import signal
from urllib.parse import urlsplit

import pytest
from matplotlib.image import imsave

from tests.autograder.gradebook import sample
from tests.autograder.gradebook.sample import feedback, folder_of, grades, notebook, totals

MARKUP = "<img src=x onerror='window.ran=1'>"

pytestmark = pytest.mark.browser


def test_the_report_sorts_groups_and_links(cpsy, tmp_path, page):
    odd = f"{MARKUP} #1?%20"
    files = {
        "ada.ipynb": notebook(),
        "ben.ipynb": notebook(**sample.GRAND_MEAN),
        "cy.ipynb": notebook(span="span = lambda values: (1, 2)"),
        f"{odd}.ipynb": notebook(span="def span(v):\n    return 1, 2", answers=[MARKUP]),
    }
    cpsy.grade(folder_of(tmp_path / "class", files))
    page.goto((cpsy.out / "report.html").as_uri())

    assert page.locator("#mistakes a").all_text_contents() == ["ben"]
    assert page.locator("#unexplained .item").count() == 1
    assert page.locator("#unexplained a").all_text_contents() == [odd, "cy"]
    for expected in (["6", "8", "8", "10"], ["10", "8", "8", "6"]):
        page.get_by_role("button", name="total").click()
        assert page.locator("td.total").all_text_contents() == expected
    page.get_by_role("searchbox").fill("IMG")
    assert page.locator("tbody tr:visible").count() == 1 and not page.locator("img").count()
    page.locator("tbody tr:visible a").click()
    page.wait_for_url("**/feedback.html")
    assert page.inner_text("main").count(MARKUP) == 3  # the name, the file and the answer
    assert not page.locator("img").count()


def test_the_report_finds_any_name_and_keeps_its_columns(cpsy, tmp_path, page):
    long = "Wolfeschlegel" * 12
    roster = "Name,SID,Email\nZoë Straße,00417,zs@example.edu\n"
    folder = folder_of(
        tmp_path / "class", {"zs.ipynb": notebook(), f"{long}.ipynb": notebook(**sample.GRAND_MEAN)}
    )
    cpsy.grade(folder, "--roster", folder_of(tmp_path, {"roster.csv": roster}) / "roster.csv")
    cpsy("mark", cpsy.out, long, "question_1", 2)
    page.goto((cpsy.out / "report.html").as_uri())
    assert page.evaluate(
        "document.querySelector('.scroll').scrollWidth <= document.querySelector('.scroll').clientWidth"
    )
    assert "8 / 10\nmedian for code" in page.inner_text(".figures")  # of 6 and 10, without the one mark
    for name in ("zoe strasse", "Straße, Zoë", "417", "000417", "ZS@example.edu"):
        cpsy("mark", cpsy.out, name, "question_2", 1)
        page.get_by_role("searchbox").fill(name)
        assert page.locator("tbody tr:visible a").all_text_contents() == ["Zoë Straße"], name


def start_formgrader(cpsy, port=0):
    server = cpsy.start("formgrader", cpsy.out, "--port", port, "--no-browser")
    return server, next(found[0] for line in server.stdout if (found := re.search(r"http://\S+", line)))


def open_formgrader(cpsy, page):
    server, address = start_formgrader(cpsy)
    page.goto(address)
    page.get_by_role("link", name="Submission #1").click()
    page.wait_for_load_state("networkidle")
    return server


def enter(page, field, text):
    with page.expect_response(lambda response: response.request.method == "PUT" and response.ok):
        page.fill(field, text)
        page.locator(field).blur()


def test_marks_flow_back_from_formgrader(cpsy, tmp_path, page):
    imsave(picture := io.BytesIO(), [[0, 1, 2]], format="png")
    figure = {"image/png": base64.b64encode(picture.getvalue()).decode()}
    outputs = [{"output_type": "display_data", "data": data} for data in (figure, {"text/html": MARKUP})]
    plot = {"cell_type": "code", "source": "plot()", "outputs": outputs}
    work = notebook(**sample.GRAND_MEAN, answers=[f"One.\n\n{MARKUP}", "Outliers."], extra=[plot])
    folder = folder_of(tmp_path / "class", {"Zoë [R].ipynb": work})
    cpsy.grade(folder)
    cpsy("mark", cpsy.out, "Zoë [R]", "question_2", 0.5)

    server = open_formgrader(cpsy, page)
    assert MARKUP in page.inner_text("body") and "2 points: says one." in page.inner_text("body")
    assert page.evaluate("window.ran") is None
    assert page.evaluate("[...document.images].map(image => image.naturalWidth)") == [3]
    assert page.input_value("#written-reading_range") == "0.5"
    assert page.get_attribute("input#span", "placeholder") == "2"
    enter(page, "#written-reading_spread", "1.5")
    enter(page, "#written-reading_spread-comment", "Say why.")
    cpsy("mark", cpsy.out, "Zoë [R]", "question_2", 1)  # while Formgrader still shows 0.5
    assert totals(cpsy.out) == {"Zoë [R]": 8.5}
    enter(page, "input#centre", "1")
    server.kill()
    server.communicate()

    server = open_formgrader(cpsy, page)
    assert [page.input_value(field) for field in ("input#centre", "#written-reading_range")] == ["1", "1"]
    enter(page, "#written-reading_spread", "2")
    server.send_signal(signal.SIGTERM)
    assert "grades.csv" in server.communicate()[0] and server.returncode == 0
    assert totals(cpsy.out) == {"Zoë [R]": 10}

    cpsy.grade(folder, "--fresh")
    assert totals(cpsy.out) == {"Zoë [R]": 10} and not grades(cpsy.out)["Zoë [R]"]["flags"]
    assert "Say why." in feedback(cpsy.out, "Zoë [R]")


def test_a_formgrader_tab_outlives_a_restart(cpsy, tmp_path, page):
    cpsy.grade(folder_of(tmp_path / "class", {"ada.ipynb": notebook()}))
    server, box = open_formgrader(cpsy, page), page.locator("#written-reading_spread")
    with page.expect_response("**/flag"):
        page.evaluate("formgrader.flag()")  # its shortcut needs a script from the internet
    box.fill("15")
    box.blur()
    assert "from 0 to 2" in page.inner_text("[role=alert]:last-child") and box.input_value() == ""
    server.kill()
    server.communicate()
    box.fill("1.5")
    box.blur()
    page.get_by_text("Keep this page open").wait_for()

    server, _ = start_formgrader(cpsy, urlsplit(page.url).port)
    page.get_by_text("Keep this page open").wait_for(state="detached")
    enter(page, "#written-reading_range", "1")
    server.terminate()
    server.communicate()
    assert totals(cpsy.out) == {"ada": 12.5} and "A marker has flagged" in grades(cpsy.out)["ada"]["flags"]
