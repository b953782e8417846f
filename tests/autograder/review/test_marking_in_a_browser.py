"""`cpsy review`, as TAs use it: a real server, and Chromium."""

import base64
import io
import re

import pytest
from matplotlib.image import imsave

from autograder.gradebook.book import Book
from tests.autograder.gradebook.sample import feedback, folder_of, grades, notebook

expect = pytest.importorskip("playwright.sync_api").expect
expect.set_options(timeout=30_000)
pytestmark = pytest.mark.browser
FIRST = "written-reading_spread"


def sit_down(browser, server, name="Kim"):
    """At the first unmarked answer."""
    page = browser.new_context().new_page()
    page.goto(server.address)
    page.get_by_label("Your name").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator("#marker")).to_have_text(name)
    move(page, "n")
    return page


def move(page, key):
    before = page.url
    page.keyboard.press(key)
    page.wait_for_url(lambda url: url != before)
    expect(page.locator("main[aria-busy]")).to_have_count(0)


def press(page, keys, score):
    page.keyboard.type(keys)
    expect(page.locator("#score")).to_have_text(re.compile(f"^{score} /"))
    expect(page.locator("#status")).to_have_text("Saved")


def shown_student(page):
    return ["ada", "ben", "cy", "Zoë"]["ABCD".index(re.search(r"answer (\w)", page.inner_text(".answer"))[1])]


def stored(cpsy, student):
    return Book(cpsy.out).marks().marks.get(student, {}).get(FIRST)


def test_two_keys_mark_an_answer_and_students_read_why(cpsy, graded, serve, browser):
    page, given = sit_down(browser, server := serve()), {}
    page.evaluate("window.neverLoadedAgain = true")
    before = (cpsy.out / "grades.csv").read_bytes()
    assert "token" not in page.url and page.locator(".answer math").count() == 1
    for key, points in [("a", "2"), ("1", "1"), ("0", "0")]:
        given[shown_student(page)] = points
        assert shown_student(page) not in page.inner_text("main")
        page.keyboard.press(key)
        move(page, "n")  # at once, with no wait for the save
    given[last := shown_student(page)] = "1.5"
    press(page, "p1,5\n", 1.5)
    expect(page.locator("#notes")).to_contain_text("nothing tells the student why")
    page.keyboard.type("cNearly: 1 and n are keys.")
    page.keyboard.press("Escape")
    expect(page.locator("#notes")).to_have_text("")
    move(page, "n")
    expect(page.locator("#progress")).to_contain_text("4 of 4 marked")
    assert page.evaluate("window.neverLoadedAgain") and (cpsy.out / "grades.csv").read_bytes() == before

    assert "grades.csv" in server.stop()
    assert {name: row["question_1"] for name, row in grades(cpsy.out).items()} == given
    assert "Nearly: 1 and n are keys." in feedback(cpsy.out, last)
    page.set_content(feedback(cpsy.out, list(given)[1]))
    assert "says one" in page.inner_text("li.full.prose") and "says why" in page.inner_text("li.none.prose")
    assert {each.marker for each in Book(cpsy.out).history.current()} == {"Kim"}


def test_a_score_out_of_range_is_refused_and_holds_the_page(cpsy, graded, serve, browser):
    page = sit_down(browser, serve())
    address, student = page.url, shown_student(page)
    page.keyboard.type("p15\nn")
    expect(page.locator("#trouble")).to_contain_text("from 0 to 2, and this makes 15")
    expect(page.locator("main[aria-busy]")).to_have_count(0)
    assert page.url == address and stored(cpsy, student) is None
    page.get_by_role("button", name="Discard").click()
    expect(page.locator("[data-key=p]")).to_have_value("")
    expect(page.locator("#trouble")).to_be_hidden()


def test_items_are_added_changed_for_all_and_undone(cpsy, graded, serve, browser):
    page = sit_down(browser, server := serve())
    first = shown_student(page)
    page.keyboard.type("iNo units.")
    page.keyboard.press("Tab")
    page.keyboard.type("-0,5\n")
    expect(page.locator(".item")).to_have_count(3)
    press(page, "13", 0.5)
    move(page, "n")
    second = shown_student(page)
    page.keyboard.type("iSee the lecture.\n")
    expect(page.locator(".item")).to_have_count(4)
    press(page, "a34", 1.5)

    page.get_by_text("Change the items").click()
    for points, said in [("-1.5", "1 of the answers outside 0 to 2"), ("-0.25", "")]:
        page.get_by_label("Points of item 3").fill(points)
        page.keyboard.press("Enter")
        expect(page.locator("#trouble span")).to_contain_text(said)
    expect(page.locator("#score")).to_contain_text("1.75")
    page.get_by_role("link", name="Given to 2").last.click()
    expect(page.locator("td .pill")).to_have_text(["0.75 / 2", "1.75 / 2"])

    move(page, "u")
    expect(page.locator("#score")).to_contain_text("1.5 ")
    server.stop()
    assert [grades(cpsy.out)[each]["question_1"] for each in (first, second)] == ["0.5", "1.5"]
    assert "See the lecture." in feedback(cpsy.out, second) and "See the lecture." not in feedback(
        cpsy.out, first
    )


def test_undo_steps_back_through_marks(cpsy, graded, serve, browser):
    page = sit_down(browser, serve())
    first = shown_student(page)
    press(page, "1", 1)
    press(page, "2", 2)
    move(page, "n")
    move(page, "u")
    assert shown_student(page) == first and len(stored(cpsy, first).items) == 1
    press(page, "u", "–")
    assert stored(cpsy, first) is None
    page.get_by_text("History of this mark").click()
    page.locator("#past form", has_text="2 points").get_by_role("button").click()
    expect(page.locator(".item :checked")).to_have_count(2)


def test_two_markers_get_different_answers_and_see_a_clash(cpsy, graded, serve, browser):
    kim, lee = sit_down(browser, server := serve()), sit_down(browser, server, "Lee")
    assert kim.url != lee.url
    press(kim, "a", 2)
    move(kim, "n")
    assert kim.url != lee.url

    lee.goto(kim.url)
    expect(lee.locator("#notes")).to_contain_text("Kim has this answer open too")
    press(kim, "1", 1)
    lee.keyboard.press("a")
    expect(lee.locator("#trouble")).to_contain_text(
        "Kim has changed this meanwhile. Theirs: 1 point (item 1)"
    )
    assert len(stored(cpsy, shown_student(kim)).items) == 1
    lee.get_by_role("button", name="Replace theirs").click()
    expect(lee.locator("#status")).to_have_text("Saved")
    assert len(stored(cpsy, shown_student(kim)).items) == 2


def test_a_reload_loses_nothing_from_a_box_in_focus(cpsy, graded, serve, browser):
    page = sit_down(browser, serve())
    for keys in ("cHalf typed", "p0.5"):
        page.keyboard.type(keys)
        page.reload()
        expect(page.locator("#status")).to_have_text("Saved")
    mark = stored(cpsy, shown_student(page))
    assert (mark.points, mark.reason) == (0.5, "Half typed")
    expect(page.locator("[data-key=c]")).to_have_value("Half typed")
    press(page, "a", 2)  # and its own change from before the reload is no clash


def test_a_killed_server_is_loud_and_loses_nothing(cpsy, graded, serve, browser):
    page = sit_down(browser, server := serve())
    address, student = page.url, shown_student(page)
    press(page, "1", 1)
    server.kill()
    assert len(stored(cpsy, student).items) == 1
    page.keyboard.type("2n")
    expect(page.locator("#trouble")).to_contain_text("Not saved. The server does not answer.")
    expect(page.locator("#status")).to_have_text("Not saved")

    again = serve(server.port)
    expect(page.locator("#trouble")).to_contain_text("with its token")
    page.context.new_page().goto(again.address)
    expect(page.locator("#status")).to_have_text("Saved")
    assert page.url == address and len(stored(cpsy, student).items) == 2


def test_a_regrade_during_marking_brings_a_changed_answer_back(cpsy, graded, serve, browser):
    page = sit_down(browser, server := serve())
    student = shown_student(page)
    (graded / f"{student}.ipynb").write_bytes(notebook(answers=["Quite new.", "Outliers."]))
    cpsy.grade(graded)
    press(page, "a", 2)  # for the old answer, which is still on the screen
    expect(page.locator("#notes")).to_contain_text("has changed since it was marked")
    page.reload()
    expect(page.locator(".answer")).to_contain_text("Quite new.")
    page.get_by_role("button", name="The mark still fits").click()
    expect(page.locator("#progress")).to_contain_text("1 of 4")
    server.stop()
    assert "changed" not in grades(cpsy.out)[student]["flags"]


def test_a_group_gets_one_score_and_becomes_a_known_mistake(cpsy, graded, serve, browser):
    page = sit_down(browser, server := serve())
    page.get_by_role("link", name="Code", exact=True).click()
    page.locator("#groups a").click()
    expect(page.locator("h1")).to_contain_text("(2)")
    page.get_by_label("Points").fill("1.5")
    page.get_by_label("Reason").fill('A "width" is positive.')
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#mistake")).to_contain_text("share=0.75")
    with (cpsy.course / "solutions/toy/checks/span.py").open("a") as checks:
        checks.write(f"\n\n{page.inner_text('#mistake')}")
    server.stop()
    assert [grades(cpsy.out)[name]["span"] for name in ("ada", "ben", "cy")] == ["2", "1.5", "1.5"]
    assert "span: a mistake seen in class" in cpsy.grade(graded)


def test_the_queue_takes_overrides_and_extensions(cpsy, graded, serve, browser):
    page = sit_down(browser, server := serve())
    page.keyboard.press("f")
    flagged_by_hand = shown_student(page)
    page.get_by_role("link", name="Code", exact=True).click()
    expect(page.locator("#flagged")).to_contain_text("A marker has flagged question_1.")
    page.locator("#flagged tr", has_text="does not parse").get_by_role("link").click()
    page.locator("#span").get_by_label("Points").fill("1")
    page.locator("#span").get_by_label("Reason").fill("A typo.")
    page.get_by_label("Handed in at").fill("2026-10-04 12:00")  # which a save of the other form must not wipe
    page.locator("#span").get_by_role("button", name="Save").click()
    expect(page.locator("#total")).to_contain_text("9 ")
    page.get_by_label("More days").fill("2")
    page.get_by_label("Reason for the extension").fill("Ill.")
    page.get_by_label("More days").press("Enter")
    expect(page.locator("#total")).to_contain_text("8.1 ")

    page.get_by_role("link", name="Submissions").click()
    page.get_by_role("searchbox").fill(flagged_by_hand.replace("ë", "e"))
    page.keyboard.press("Enter")
    expect(page.locator("td a")).to_have_count(1)
    page.locator("td a").click()
    page.get_by_role("button", name="Done").click()
    expect(page.get_by_text("Why it is flagged")).to_have_count(0)
    page.get_by_role("link", name="toy").click()
    page.get_by_role("button", name="Publish").click()
    expect(page.locator("#published")).to_contain_text("hold every mark")
    assert grades(cpsy.out)["Zoë"]["total"] == "8.1" and not any(
        row["flags"] for row in grades(cpsy.out).values()
    )
    server.stop()


def test_the_figures_nearest_the_question_show_and_the_others_unfold(cpsy, tmp_path, serve, browser):
    outputs = [{"output_type": "display_data", "data": {"text/plain": f"figure {n}"}} for n in range(4)]
    work = notebook(extra=[{"cell_type": "code", "source": "plot()", "outputs": outputs}])
    cpsy.grade(folder_of(tmp_path / "class", {"ada.ipynb": work, "ben.ipynb": work}))
    page = sit_down(browser, serve())
    shown = page.locator(".figures pre:visible")
    expect(shown).to_have_text(["figure 2", "figure 3"])
    page.get_by_text("2 more").click()
    move(page, "n")
    expect(shown).to_have_text([f"figure {n}" for n in range(4)])


def test_hostile_text_stays_text(cpsy, tmp_path, serve, browser):
    run = "window.ran=1"
    markup = f"<img src=x onerror='{run}'>"
    svg = f"<svg xmlns='http://www.w3.org/2000/svg' width='9' height='9' onload='{run}'><script>{run}</script></svg>"
    imsave(picture := io.BytesIO(), [[0, 1, 2]], format="png")
    shown = [
        {"image/png": base64.b64encode(picture.getvalue()).decode()},
        {"image/svg+xml": svg},
        {"text/html": markup},
    ]
    plot = {
        "cell_type": "code",
        "source": "plot()",
        "outputs": [{"output_type": "display_data", "data": d} for d in shown],
    }
    text = f"""{markup} <script>{run}</script> [a](javascript:{run})
    ![p](/questions/x/next) $\\href{{javascript:{run}}}{{x}}$
    <b id="score" data-key="a" data-tick="all">b</b> <form data-save="/undo"></form> {{{{ 7 * 7 }}}}"""
    work = notebook(span=f'def span(values):\n    raise ValueError("{markup}")', answers=[text], extra=[plot])
    cpsy.grade(folder_of(tmp_path / "class", {f"{markup}.ipynb": work}))
    page = sit_down(browser, server := serve(), markup)
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    page.get_by_label("Names").check()
    expect(page.locator(".answer h2")).to_have_text(markup)
    assert "{{ 7 * 7 }}" in page.inner_text(".answer") and 3 in page.evaluate(
        "[...document.images].map(i => i.naturalWidth)"
    )
    page.keyboard.type(f"i{markup}\n")
    expect(page.locator(".item").last).to_contain_text(markup)
    for link in (".answer h2 a", "text=Submissions", "nav >> text=Code", "#groups a", None):
        assert not page.locator(
            "main :is(script, img:not([src^='data:']), [href^=javascript], .prose :is([id], form))"
        ).count()
        if link:
            before = page.url
            page.locator(link).click()
            page.wait_for_url(lambda url, before=before: url != before)
    assert markup in page.inner_text("main") and page.evaluate("window.ran") is None
    assert all(url.startswith(f"http://127.0.0.1:{server.port}/") for url in requests)
