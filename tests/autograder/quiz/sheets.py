"""Read quiz.html and key.html as a student and a marker would, and work out the answers from the page alone."""

import ast
import html
import re
import sys
from dataclasses import dataclass

import numpy as np


@dataclass
class Asked:
    heading: str
    above: list[str]
    lines: list[str]
    kind: str
    source: str
    answer: str
    in_key: str

    @property
    def name(self):
        return re.search(r"(?m)^def (\w+)", "\n".join(self.lines))[1]

    def part(self, name):
        return text_of(re.search(rf'<code class="{name}">(.*?)</code>', self.source + self.in_key)[1])


def text_of(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


def _articles(path):
    articles = path.read_text("utf-8").split("<article>")[1:]
    return {text_of(re.search(r"<bdi>(.*?)</bdi>", each)[1]): each for each in articles}


def read(out):
    """Each student's questions, by the name on the page."""
    pages, keys = {}, _articles(out / "key.html")
    for student, page in _articles(out / "quiz.html").items():
        assert re.search(r"Page code \w+", page)[0] in keys[student]
        rows, pages[student] = keys[student].split("<tr>")[1:], []
        for section in page.split("<section>")[1:]:
            listing, *questions = section.split('<div class="question ')
            lines = re.findall(r"<span>(\d*)</span><code[^>]*>(.*?)</code>", listing)
            above, numbered = (
                [text_of(line) for n, line in lines if bool(n) == has] for has in (False, True)
            )
            heading = text_of(re.search(r"<h2>(.*?)</h2>", listing)[1])
            for source in questions:
                row = rows.pop(0)
                answer = text_of(re.search(r'<td class="answer">(.*?)</td>', row)[1])
                pages[student].append(
                    Asked(heading, above, numbered, source.split('"')[0], source, answer, row)
                )
        assert not rows
    return pages


def _arguments(question):
    given = re.search(r'(?s)<p class="given">(.*?)</p>', question.source)[1]
    names = {"np": np, "rng": np.random.default_rng(99)}
    if "tensor" in given:
        names["torch"] = __import__("torch")
    arguments = {}
    for text in map(text_of, re.findall(r"<code>(.*?)</code>", given)):
        name, value = text.split(" = ", 1)
        value = re.sub(r"an array of shape (\(.*?\))", r"rng.random(\1)", value)
        value = re.sub(r"a tensor of shape (\(.*?\))", r"torch.rand(\1)", value)
        value = eval(value.replace("a random generator", "rng").split(", of shape")[0], names)
        if entry := re.fullmatch(r"(\w+)\[(.*)]", name):
            arguments.setdefault(entry[1], {})[ast.literal_eval(entry[2])] = value
        else:
            arguments[name] = value
    return arguments


def numbers(value, shapes=False):
    """As a flat list, since brackets are not marked."""
    if shapes:
        return numbers(
            tuple(value.shape) if hasattr(value, "shape") else [tuple(each.shape) for each in value]
        )
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple | dict):
        return [n for item in (value.values() if isinstance(value, dict) else value) for n in numbers(item)]
    return [round(value, 3) if isinstance(value, float) else value]


def run(question, line=0, becomes=""):
    """What is asked for, with one line replaced. Variables are read by Python's own tracing."""
    lines, words = list(question.lines), text_of(question.source)
    if line:
        lines[line - 1] = re.match(" *", lines[line - 1])[0] + becomes
    namespace, seen, previous = {}, [], [0]
    exec("\n".join(question.above), namespace)
    exec(compile("\n".join(lines), "printed", "exec"), namespace)
    shapes = bool(re.search("the shape of|arrays? of (the )?shapes? .*, but", words))
    variable = re.search(r"(\w+) just after line (\d+)", words)

    def watch(frame, event, _):
        if frame.f_code.co_filename == "printed" and frame.f_code.co_name == question.name:
            if variable and previous[0] == int(variable[2]) and variable[1] in frame.f_locals:
                seen.append(numbers(frame.f_locals[variable[1]], shapes))
            previous[0] = frame.f_lineno
            return watch

    arguments, before = _arguments(question), sys.gettrace()
    sys.settrace(watch)
    try:
        with np.errstate(all="ignore"):
            result = namespace[question.name](**arguments)
    finally:
        sys.settrace(before)
    return seen[-1] if variable else numbers(result, shapes)


def check(question):
    """That the key has what the printed code gives."""
    as_printed = run(question)
    if question.kind == "slip":
        right, wrong = (numbers(ast.literal_eval(question.part(each))) for each in ("right", "wrong"))
        assert as_printed == wrong != right
        assert run(question, int(question.answer.removeprefix("line ")), question.part("old")) == right
    elif question.kind == "change":
        line = int(re.search(r"Suppose that line (\d+)", question.source)[1])
        assert (
            run(question, line, question.part("new"))
            == numbers(ast.literal_eval(question.answer))
            != as_printed
        )
    else:
        assert as_printed == numbers(ast.literal_eval(question.answer))
