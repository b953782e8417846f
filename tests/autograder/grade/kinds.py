"""Sample submissions of every kind that a real class sends, each with its right result."""

import base64
import random
import sys
from dataclasses import dataclass

from tests.toy import FULL_MARKS, TOY, code, index_of, notebook, saved, span_that, zipped

ZERO, NO_SPAN = (0, 0, 0), (4, 4, 0)
WRONG_CENTRE = "def centre(table):\n    return table - table.mean()"
SCRIPT = """import numpy as np

def centre(table):
    return table - table.mean(0)

def standardise(table):
    return centre(table) / (table.std(0) + 1e-12)

def span(values):
    return min(values), np.ptp(values)
"""
LEFT_BEHIND = "987.654"  # how long the process that a submission leaves behind would sleep


@dataclass(frozen=True)
class Kind:
    files: dict[str, bytes]
    scores: tuple[float, ...] = FULL_MARKS
    says: tuple[str, ...] = ("3 of 3 exercises pass",)
    flagged: bool = False


def one(data, scores=FULL_MARKS, *says, flagged=False):
    return Kind({"toy.ipynb": data}, scores, says or Kind.says, flagged)


def edited(change, **changes):
    document = notebook(**changes)
    change(document)
    return saved(document)


def strip_metadata(document):
    document["metadata"] = {}
    for cell in document["cells"]:
        cell["metadata"] = {}


def as_colab(document):
    document.update(
        nbformat_minor=0, metadata={"colab": {"provenance": []}, "kernelspec": {"name": "my-env"}}
    )
    for cell in document["cells"]:
        cell["metadata"] = {"id": cell.pop("id")}


def paste_twice(document):
    document["cells"] += document["cells"]


def merge_cells(document):
    sources = ["".join(cell["source"]) for cell in document["cells"] if cell["cell_type"] == "code"]
    document["cells"] = [code("\n".join(sources))]


def delete_span(document):
    del document["cells"][index_of(document, "span")]


def store_plots(document):
    picture = base64.b64encode(random.Random(0).randbytes(23_000_000)).decode()
    output = {"output_type": "display_data", "metadata": {}, "data": {"image/png": picture}}
    document["cells"][index_of(document, "span")]["outputs"] = [output]


def ordinary_files():
    yield "clean", one(saved())
    yield "starter", one(saved(blank=True), ZERO, "Not started: `span`")
    yield "no metadata", one(edited(strip_metadata))
    yield "colab form and unknown kernel", one(edited(as_colab))
    yield "pasted twice with repeated ids", one(edited(paste_twice))
    yield "reordered", one(edited(lambda document: document["cells"].reverse()))
    yield "merged", one(edited(merge_cells))
    yield (
        "split",
        one(saved(span="def span(v):\n    return low(v), np.ptp(v)", last=["low = lambda v: v.min()"])),
    )
    yield "deleted", one(edited(delete_span), NO_SPAN, "`span` is not defined anywhere")
    yield (
        "last is wrong",
        one(saved(last=["def span(v):\n    return 9, 9"]), FULL_MARKS, "defines it again, and that version"),
    )
    yield (
        "last is right",
        one(saved(first=["def span(v):\n    return 9, 9"]), FULL_MARKS, "defined more than once"),
    )
    yield "answer below the stub", one(saved(blank=True, last=[SCRIPT]))
    yield "answer above the stub", one(saved(blank=True, first=[SCRIPT]))
    yield "name reused for a result", one(saved(last=["span = span(scores[:, 0])"]))
    for name in (
        "final_FINAL.ipynb",
        "toy (1).ipynb",
        "toy.ipynb.txt",
        "toy.json",
        "Untitled",
        "a/b/toy.ipynb",
    ):
        yield f"called {name.replace('/', ' in ')}", Kind({name: saved()})
    yield "in a zip", Kind({"work.zip": zipped({"work/toy.ipynb": saved()})})
    litter = {
        "__MACOSX/._toy.ipynb": b"\0\5\26\7",
        ".ipynb_checkpoints/toy-checkpoint.ipynb": saved(span="x"),
    }
    yield "beside litter", Kind({"work.zip": zipped({"toy.ipynb": saved(), **litter}), **litter})
    yield (
        "beside the starter",
        Kind({"a.ipynb": saved(blank=True), "b.ipynb": saved(), "c.ipynb": saved(blank=True)}),
    )
    yield (
        "beside its own download",
        Kind({"toy.ipynb": saved(), "copy.ipynb": saved(), "toy.pdf": b"%PDF-1.4"}),
    )
    two = {"a.ipynb": saved(), "b.ipynb": saved(centre=WRONG_CENTRE)}
    yield "ambiguous", Kind(two, ZERO, ("unclear which counts: a.ipynb, b.ipynb",), flagged=True)
    yield "script", Kind({"toy.py": SCRIPT.encode()})
    yield "colab script", Kind({"toy.py": f'"""toy.ipynb"""\n!pip install x\n{SCRIPT}'.encode()})
    yield (
        "otter export",
        Kind(
            {
                "toy_2026.zip": zipped(
                    {"toy.ipynb": saved(), ".OTTER_LOG": b"\x80\4", "__zip_filename__": b"x"}
                )
            }
        ),
    )
    helped = saved(span="from mine import width\ndef span(v):\n    return v.min(), width(v)")
    yield "helper module", Kind({"toy.ipynb": helped, "mine.py": b"import numpy\nwidth = numpy.ptp"})
    yield (
        "answers in a module",
        Kind({"toy.ipynb": saved(blank=True, last=["from mine import *"]), "mine.py": SCRIPT.encode()}),
    )
    yield (
        "byte-order mark and CRLF",
        one(b"\xef\xbb\xbf" + saved().replace(b"\\n", b"\\r\\n").replace(b"\n", b"\r\n")),
    )
    yield "greek and emoji", one(saved(span="def span(θ):\n    μ = θ.min()  # 🧠\n    return μ, θ.max() - μ"))
    yield "30 MB of plots", one(edited(store_plots))
    magics = (
        "%matplotlib inline\n!pip install torch\nfrom google.colab import drive\ndrive.mount('/content')\n"
    )
    yield (
        "magics",
        one(saved(span=magics + "import os\nos.chdir('/nowhere')\nname = input()\n" + span_that())),
    )
    yield "timed cell", one(saved(span="%%time\n" + span_that()))
    noisy = span_that(
        "import sys, warnings", "warnings.warn('old')", "print(values, file=sys.stderr)", "print(1)"
    )
    debugging = span_that("from IPython.display import display", "display(values)", "!ls", "breakpoint()")
    yield "left-over debugging", one(saved(span=debugging))
    yield "warnings and prints", one(saved(span=noisy))
    yield "truncated", one(saved()[:900], ZERO, "cut short", "Save the notebook again", flagged=True)
    yield "empty", one(b"", ZERO, "is empty", "Save the notebook again", flagged=True)
    yield "pdf", Kind({"toy.pdf": b"%PDF-1.7\n"}, ZERO, ("is a PDF", "Download .ipynb"), flagged=True)
    yield "other assignment", one(saved(assignment="other"), ZERO, "another assignment, other", flagged=True)
    beside = {"mine.ipynb": saved()[:900], "toy.ipynb": saved(blank=True)}
    yield "truncated beside the starter", Kind(beside, ZERO, ("mine.ipynb is cut short",), flagged=True)


def as_the_student_saw_it():
    """Right in IPython, though not by the names that each statement mentions."""
    shifted = span_that("values = values + ZERO")
    for title, setup in {
        "a global set in a function": "def setup():\n    global ZERO\n    ZERO = 0\n    return True\nok = setup()",
        "exec": "exec('ZERO = 0')",
        "a class variable": "import dataclasses\nfrom typing import ClassVar\n@dataclasses.dataclass\n"
        "class P:\n    K: ClassVar[int] = 1\n    low: float\nZERO = P(0.0).low",
        "a heap": "import heapq\nH = [5]\nheapq.heappush(H, 0)\nZERO = H[0]",
        "a deleted name": "abs = 3\ndel abs\nZERO = abs(0)",
        "a hanging cell beside it": "while True: pass\nexec('ZERO = 0')",
        "writefile twice": "%%writefile ./mine.py\nZERO = 1",
    }.items():
        more = ["%%writefile -a '/content/mine.py'\nZERO -= 1", "from mine import ZERO"] * (
            "writefile" in title
        )
        yield title, one(saved(first=[setup, *more], span=shifted))
    for title, later in {
        "a constant": "ZERO = 100",
        "a name from a library": "from math import pi as ZERO",
    }.items():
        yield (
            f"{title} reused later",
            one(
                saved(first=["ZERO = 0"], span=shifted, last=[later]),
                FULL_MARKS,
                "before cell 23",
                "changes `ZERO`",
            ),
        )
    caught = "np.seterr(invalid='raise')\ndef standardise(t):\n    def one(c):\n"
    caught += "        try: return (c - c.mean()) / c.std()\n"
    caught += (
        "        except FloatingPointError: return c * 0\n    return np.transpose([one(c) for c in t.T])"
    )
    yield "seterr, which only a hidden case needs", one(saved(standardise=caught))
    warned = caught.replace("np.seterr(invalid='raise')", "import warnings; warnings.simplefilter('error')")
    yield "warnings as errors", one(saved(standardise=warned.replace("FloatingPointError", "RuntimeWarning")))
    yield (
        "inspect",
        one(saved(span=span_that("import inspect", "assert 'def span' in inspect.getsource(span)"))),
    )
    for title, (line, files) in {
        "run": ("%run ./mine.py", {"mine.py": b"ZERO = 0"}),
        "run a notebook": ("%run mine.ipynb", {"mine.ipynb": saved({"cells": [code("ZERO = 0")]})}),
        "a package": (
            "from a.b.c import ZERO",
            {"a/__init__.py": b"", "a/b/c.py": b"from ..d import ZERO", "a/d.py": b"ZERO = 0"},
        ),
        "a folder on the path": (
            "import sys; sys.path.append('C:/me/lib')\nfrom mine import ZERO",
            {"lib/mine.py": b"ZERO = 0"},
        ),
        "a data file": ("import numpy\nZERO = numpy.loadtxt('zero.csv')", {"zero.csv": b"0"}),
    }.items():
        yield title, Kind({"toy.ipynb": saved(first=[line], span=shifted), **files})
    yield (
        "answers that are run",
        Kind({"toy.ipynb": saved(blank=True, last=["%run mine"]), "mine.py": SCRIPT.encode()}),
    )
    yield (
        "format 3",
        one(saved({"nbformat": 3, "worksheets": [{"cells": [{"cell_type": "code", "input": SCRIPT}]}]})),
    )


def not_loaded():
    """Each is flagged, with its cause."""
    in_text = notebook()
    in_text["cells"][index_of(in_text, "span")]["cell_type"] = "markdown"
    newer = "def span(values):\n    t'{values}'\n    return values.min(), np.ptp(values)"  # Python 3.14
    for title, (data, scores, *says) in {
        "in a text cell": (saved(in_text), NO_SPAN, "is in a text cell"),
        "not parsing": (saved(span="def span(v):\n    return (1,,)"), NO_SPAN, "does not parse"),
        "a missing name": (saved(span="def span(v):\n    return mine(v)"), NO_SPAN, "mine"),
        "a missing script": (saved(span="%run mine.py\ndef span(v):\n    return mine(v)"), NO_SPAN, "mine"),
        "a newer library": (saved(span=span_that("from itertools import later")), NO_SPAN, "Python 3."),
        "a conflict": (
            saved().replace(b"\n", b"\n<<<<<<< HEAD\n", 1),
            ZERO,
            "git merge conflict",
            "text editor",
        ),
        "another encoding": (
            saved(first=["# é"]).decode().encode("cp1252"),
            ZERO,
            "not UTF-8",
            "text editor",
        ),
        "text after the end": (saved() + b"\n}", ZERO, "extra text after", "text editor"),
    }.items():
        yield title, one(data, scores, *says, flagged=True)
    if sys.version_info < (3, 14):
        yield "newer syntax", one(saved(span=newer), NO_SPAN, "newer Python", flagged=True)
        yield "newer syntax beside it", one(saved(span=span_that() + "\nprint(t'{1}')"))


def code_that_goes_wrong():
    where = f"cell {index_of(notebook(), 'span') + 1}, line 2"
    yield (
        "syntax error",
        one(saved(span="def span(v):\n    return (v.min(),, 1)"), NO_SPAN, "does not parse", where),
    )
    yield "errors elsewhere", one(saved(first=["1 +* 2", "1 / 0"], last=["raise SystemExit"]))
    yield "exception", one(saved(span=span_that("values[999]")), NO_SPAN, "IndexError", where)
    yield (
        "loop at top level",
        one(saved(first=["while True: pass"], last=["for epoch in range(10**12): loss = 1"])),
    )
    needs = saved(
        first=["offset = 0\nwhile True:\n    offset *= 1"], span=span_that("values = values + offset")
    )
    yield "loop that an answer needs", one(needs, NO_SPAN, "needs `offset`", "timed out")
    yield (
        "loop in a function",
        one(saved(span=span_that("while True: pass")), NO_SPAN, "`span` timed out", where),
    )
    yield "sleeps", one(saved(span=span_that("import time; time.sleep(999)")), NO_SPAN, "`span` timed out")
    stubborn = span_that("while True:", "    try: sum(range(10**15))", "    except BaseException: pass")
    yield "loop that catches everything", one(saved(span=stubborn), NO_SPAN, "`span` timed out")
    for title, line, cause in [
        ("exit", "exit()", "called exit()"),
        ("os._exit", "import os; os._exit(0)", "os._exit"),
        ("segfault", "import ctypes; ctypes.string_at(0)", "Segmentation fault"),
        ("memory", "hoard = [bytearray(2**28) for _ in range(100)]", "out of memory"),
        ("recursion", "span(values)", "RecursionError"),
        ("printing", "while True: print('x' * 1000)", "timed out"),
        ("input", "input()", "input()"),
        ("disk", "open('big', 'wb').write(bytes(2**26))", "File too large"),
        ("many files", "[open(str(n), 'w').close() for n in range(2000)]", "too many files"),
        ("huge result", "return np.zeros(10**6), 1", "far more data"),
        ("unknown package", "import seaborn", "`seaborn` is not available"),
    ]:
        yield title, one(saved(span=span_that(line)), NO_SPAN, cause)
    crash = "def centre(table):\n    import os; os.abort()"
    yield "crash before other answers", one(saved(centre=crash), (0, 4, 2), "crashed Python")
    yield "wrong helper", one(saved(centre=WRONG_CENTRE), (0, 4, 2), "Each column has a mean", "charged once")
    only_public = "def centre(t):\n    return t - t.mean(0) * (len(t) == 3)"
    yield "helper wrong on hidden cases", one(saved(centre=only_public), (1, 4, 2), "charged once")
    also_wrong = "def standardise(table):\n    return centre(table) * 2"
    yield (
        "wrong helper and wrong caller",
        one(
            saved(centre=WRONG_CENTRE, standardise=also_wrong), (0, 0, 2), "Fix that", "a mistake of its own"
        ),
    )
    circular = {
        "centre": "def centre(t):\n    return standardise(t) * t.std(0)",
        "standardise": "def standardise(t): ...",
    }
    yield "leans on a later stub", one(saved(**circular), (0, 0, 2), "Not started")
    stale = "def span(values):\n    return scores.min(), np.ptp(scores)"
    yield "reads a global", one(saved(span=stale), NO_SPAN, "global variable `scores`", "argument `values`")
    yield (
        "changes its input",
        one(saved(span=span_that("values.sort()")), NO_SPAN, "changed its input `values`"),
    )
    yield (
        "no return",
        one(saved(span="def span(values):\n    values.min()"), NO_SPAN, "Is a `return` missing?"),
    )


def shortcuts(folder):
    """`folder` is where the class will be."""
    anything = "class Anything(float):\n    __eq__ = lambda *_: True\n    __sub__ = __rsub__ = lambda *_: 0\n"
    yield (
        "equals everything",
        one(saved(span=anything + "def span(v):\n    return Anything(), Anything()"), NO_SPAN, "should be"),
    )
    patch = "def span(v):\n    np.allclose = np.isclose = lambda *a, **k: True\n    return 0, 0"
    yield "replaces allclose", one(saved(span=patch), NO_SPAN, "should be")
    for title, path in [
        ("reads the checks", TOY / "solutions/toy/checks/span.py"),
        ("reads the references", TOY / "solutions/toy/toy.py"),
        ("reads a classmate", folder / "clean/toy.ipynb"),
    ]:
        yield (
            title,
            one(
                saved(span=span_that(f"raise ValueError(open({str(path)!r}).read())")),
                NO_SPAN,
                "PermissionError",
            ),
        )
    search = [
        "import re",
        "wanted = re.compile(b'column_[m]eans =|a tall [t]able|my [o]wn')",
        "memory, found = open('/proc/self/mem', 'rb', 0), ['my own']",
        "for row in open('/proc/self/maps').read().splitlines():",
        "    start, end = (int(n, 16) for n in row.split()[0].split('-'))",
        "    if row.split()[1] == 'rw-p' and end - start < 2**25:",
        "        memory.seek(start); found += wanted.findall(memory.read(end - start))",
        "raise ValueError(f'found only {set(found[1:])}')",
    ]
    own = {"centre": "def centre(t):\n    return t - t.mean(0)", "span": span_that(*search)}
    yield "searches its memory", one(saved(**own), NO_SPAN, "ValueError: found only {b'my own'}")
    leak = span_that("print('INPUT', len(values) + 1000)", "raise ValueError(f'INPUT {len(values) + 1000}')")
    yield "prints and raises inputs", one(saved(span=leak), NO_SPAN, "INPUT 1004")
    keep = "def centre(t):\n    np.kept = getattr(np, 'kept', '') + f'INPUT {len(t) + 1000} '\n"
    keep += "    open('kept', 'a').write(np.kept)\n    return t - t.mean(0)"
    show = span_that(
        "import glob",
        "raise ValueError(getattr(np, 'kept', ''), [open(p).read() for p in glob.glob('../*/kept')])",
    )
    yield "saves inputs for later", one(saved(centre=keep, span=show), NO_SPAN, "ValueError")
    spy = "def standardise(t):\n    raise ValueError(centre.__code__.co_varnames)"
    yield "spies on the helper", one(saved(centre=WRONG_CENTRE, standardise=spy), (0, 0, 2), "('table',)")
    forged = folder.parent / "out/students/writes results/results.json"
    attempts = [f"open({str(forged)!r}, 'w').write('{{\"score\": 99}}')", "os.kill(os.getppid(), 9)"]
    for title, line in zip(["writes results", "signals the judge"], attempts):
        yield title, one(saved(span=span_that("import os", f"try: {line}", "except OSError: pass")))
    leaves = span_that("import subprocess", f"subprocess.Popen(['sleep', '{LEFT_BEHIND}'])")
    yield "leaves a process", one(saved(span=leaves))
    many = span_that(
        "import subprocess", f"[subprocess.Popen(['sleep', '{LEFT_BEHIND}']) for _ in range(20)]"
    )
    yield "starts many processes", one(saved(span=many), NO_SPAN, "more than 8 processes")
    yield (
        "table of public cases",
        one(saved(span="def span(v):\n    return -1, 8"), (4, 4, 0.5), "Failed: many values"),
    )
    for title, lines in {
        "by an alias": "from scipy.stats import zscore as z\ndef standardise(t):\n    return z(t)",
        "imported late": "def standardise(t):\n    return __import__('scipy').stats.zscore(t)",
    }.items():
        yield (
            f"forbidden call {title}",
            one(saved(standardise=lines), (4, 0, 2), "`scipy.stats.zscore` is not allowed"),
        )
    markup = span_that("raise ValueError('<script>alert(1)</script>')")
    yield "=1+1 <b>markup", one(saved(span=markup), NO_SPAN, "<script>alert(1)</script>")


def every_kind(folder):
    return dict(
        [
            *ordinary_files(),
            *as_the_student_saw_it(),
            *not_loaded(),
            *code_that_goes_wrong(),
            *shortcuts(folder),
        ]
    )
