"""Written answers, from the notebook to the pages."""

import base64
import html
import json
import re

import pytest

from autograder.gradescope import rehearsal
from autograder.report.markdown import render
from autograder.workflows.bundle import write_bundles
from tests.autograder.gradebook.sample import edit, feedback, folder_of, grades
from tests.toy import code, notebook, saved, zipped

PNG = b"\x89PNG\r\n" + bytes(range(256)) * 200
ENCODED = base64.b64encode(PNG).decode()


def answered(text, below=(), **cell_fields):
    document = notebook()
    index = next(
        n for n, cell in enumerate(document["cells"]) if "".join(cell["source"]).startswith("**Answer 1")
    )
    document["cells"][index] |= {"source": f"**Answer 1.**\n{text}", **cell_fields}
    document["cells"][index + 1 : index + 1] = below
    return saved(document)


def test_pictures_show_in_place_with_the_words_after_them(cpsy, tmp_path):
    drawn = code("show()") | {
        "outputs": [{"data": {"text/html": f'<img src="data:image/png;base64,{ENCODED}">'}}]
    }
    files = {
        "pasted.ipynb": answered(f"![image.png](data:image/png;base64,{ENCODED})\nLast words."),
        "attached.ipynb": answered(
            "![](attachment:a b.png) Last words.", attachments={"a b.png": {"image/png": ENCODED}}
        ),
        "by_reference.ipynb": answered(f"![][one] Last words.\n\n[one]: data:image/png;base64,{ENCODED}"),
        "linked.zip": zipped(
            {"toy.ipynb": answered('<img width=9 src="figs/a.png"> Last words.'), "figs/a.png": PNG}
        ),
        "drawn.ipynb": answered("Last words.", [drawn]),
        "lost.ipynb": answered("![](figs/a.png) ![](https://example.org/b.png) Last words."),
    }
    cpsy.grade(folder_of(tmp_path / "class", files))
    for student, row in grades(cpsy.out).items():
        page = feedback(cpsy.out, student)
        assert "Last words." in page and (f'<img src="data:image/png;base64,{ENCODED}"' in page) == (
            student != "lost"
        )
        assert len(re.sub("<[^>]*>", "", page)) < 10_000 and bool(row["flags"]) == (student == "lost")
    for said in (feedback(cpsy.out, "lost"), grades(cpsy.out)["lost"]["flags"]):
        assert "was not handed in" in said and "is on the web" in said


def test_an_answer_that_is_cut_says_so_to_both_sides(cpsy, tmp_path):
    cpsy.grade(folder_of(tmp_path / "class", {"ada.ipynb": answered("word " * 20_000)}))
    assert (
        "was cut after" in feedback(cpsy.out, "ada") and "was cut after" in grades(cpsy.out)["ada"]["flags"]
    )


@pytest.mark.parametrize(
    "source",
    [
        "print('It is one.')",
        'answer = """\n    It is one.\n"""',
        "print(f'It is one. My spread is {scores.std()}')",
    ],
)
def test_an_answer_in_the_cell_below_goes_to_a_marker(cpsy, tmp_path, source):
    said = cpsy.grade(
        folder_of(tmp_path / "class", {"ada.ipynb": answered("*Write your answer here.*", [code(source)])})
    )
    assert "until they are marked: 2" in said and "It is one." in feedback(cpsy.out, "ada")


def test_gradescope_gets_the_words_whole_and_a_note_of_the_picture(toy, tmp_path):
    rehearsal.unpack(write_bundles(toy.assignment, tmp_path)[0], tmp_path)
    words = "Many words. " * 3000 + "The last."
    rehearsal.submit(tmp_path, {"toy.ipynb": answered(f"![](data:image/png;base64,{ENCODED}) {words}")})
    output = next(test["output"] for test in rehearsal.run(tmp_path)["tests"] if test["tags"] == ["written"])
    assert output.startswith("[A picture is here") and output.endswith(words)


@pytest.mark.parametrize("as_released", [False, True])
def test_answers_and_marks_stay_with_their_question_when_one_is_inserted(cpsy, tmp_path, as_released):
    master = cpsy.own_course() / "toy.py"
    document = notebook()
    for cell in document["cells"] if as_released else []:  # with no names, and through Colab
        cell |= {"source": re.sub("<!--.*-->", "", "".join(cell["source"])), "metadata": {}}
    folder = folder_of(tmp_path / "class", {"ada.ipynb": json.dumps(document)})
    cpsy.grade(folder)
    cpsy("mark", cpsy.out, "ada", "question_2", 0.5)
    first = '# %% [markdown] written="new" points=1\n# What is a column?\n'
    first += "# ### BEGIN SOLUTION\n# A.\n# ### END SOLUTION\n\n"
    edit(master, "# %% [markdown]\n# ## Standardising", f"{first}# %% [markdown]\n# ## Standardising")
    edit(
        master,
        "Why is the range a poor measure of spread?",
        "Why is the range such a poor measure of spread?",
    )
    cpsy.grade(folder)

    sections = feedback(cpsy.out, "ada").split("<h2>Question")[1:]
    for section, words in zip(
        sections, ["No answer was found", "It is one.", "One outlier decides it."], strict=True
    ):
        assert words in section
    assert [grades(cpsy.out)["ada"][f"question_{n}"] for n in (1, 2, 3)] == ["", "", "0.5"]


def test_markdown_tables_and_maths_are_set():
    page = render("**Yes**, $x^2$ costs $5 or $6.\n\n|a|b|\n|-|-|\n|1|2|\n\n$$\\frac{a}{b}$$ \\(y_1\\)")
    assert all(part in page for part in ("<strong>", "<msup>", "<td>2</td>", "<mfrac>", "<msub>", "$5 or $6"))


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script>",
        "<img src=x onerror=alert(1)>",
        "<iframe src='//example.org'></iframe>",
        "<style>* { background: url(//example.org) }</style>",
        "[link](javascript:alert(1))",
        "$\\text{<img src=x onerror=alert(1)>}$",
        "if a<b and c>d",
    ],
)
def test_hostile_text_stays_text_and_loses_nothing(text):
    page = str(render(text))
    assert set(re.findall(r"<(\w+)", page)) <= {"p", "code"}
    assert html.unescape(re.sub("<[^>]*>", "", page)).strip() == text


def test_nothing_is_loaded_from_another_host():
    page = render(
        '![a](https://example.org/a.png) <div style="background:url(//example.org)">b</div> $\\href{javascript:x}{y}$'
    )
    assert not re.search("src=|style=|href=", page)
