"""A term of three assignments and 30 sample students, by the commands in docs/term.md."""

import itertools
import shutil
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from tests.autograder.gradebook import sample
from tests.autograder.gradebook.sample import edit, folder_of, notebook, rows, totals
from tests.toy import TOY, cpsy, saved
from tests.toy import notebook as solved

# Named against the order of their due dates. The clocks change on 1 November.
DUE = {"warm_up": "2026-10-04T23:59:00", "stats": "2026-10-31T23:59:00", "cubes": "2026-11-22T23:59:00"}
MAXIMA, WEIGHTS = {"warm_up": 5, "stats": 13, "cubes": 20}, {"warm_up": 20, "stats": 30, "cubes": 50}
SETTINGS = """time_zone = "America/New_York"
late = { per_day = 0.1, cap = 0.3 }
[term]
slip_days = 3
"""
RENAMED, GROUP, EXCUSED_IN_LMS, EXCUSED_BY_COMMAND, EXTENDED, UNMARKED, MARKED = 3, (4, 5), 6, 7, 8, 9, 10
ABSENT = {("stats", EXCUSED_IN_LMS), ("warm_up", 11), ("cubes", 12), *((name, 29) for name in DUE)}
HOURS_LATE = {
    ("warm_up", 1): 30,
    ("stats", 1): 30,
    ("cubes", 1): 1,
    ("stats", 2): 24.5,  # the day has 25 hours, so this is one day
    ("cubes", 2): 200,
    ("warm_up", RENAMED): 40,
    ("cubes", RENAMED): 40,
    ("warm_up", 4): 60,
    ("cubes", 4): 20,  # the group's, of which only one member has slip days left
    ("warm_up", EXCUSED_BY_COMMAND): 70,
    ("cubes", EXCUSED_BY_COMMAND): 70,
    ("stats", EXTENDED): 130,
    ("stats", MARKED): 100,
}
DAYS_LATE = {key: -(-hours // 24) for key, hours in HOURS_LATE.items()} | {("stats", 2): 1}
STATS = [({}, 10), (sample.GRAND_MEAN, 6), (sample.NEGATIVE_WIDTH, 8), (sample.ONLY_POSITIVE, 9.5)]


def email(n, assignment="cubes"):
    return f"{'new' if n == RENAMED and assignment == 'cubes' else 'sample'}{n:02}@example.edu"


def name_of(n, assignment="cubes"):
    return f"Sample {'Renamed' if n == RENAMED and assignment == 'cubes' else 'Student'}{n:02}"


def author(assignment, n):
    return GROUP[0] if assignment == "cubes" and n in GROUP else n


def is_right(assignment, n):
    return n % (7 if assignment == "cubes" else 6) != 0


def export(folder, assignment):
    """As Gradescope's "Export Submissions" lays it out."""
    files, records = {}, []
    due = datetime.fromisoformat(DUE[assignment]).replace(tzinfo=ZoneInfo("America/New_York"))
    for n in (n for n in range(30) if (assignment, n) not in ABSENT and author(assignment, n) == n):
        if assignment == "stats":
            answers = ("It is one.",) if n in (UNMARKED, MARKED) else ()
            work = notebook(**STATS[n % 4][0], answers=answers)
        else:
            cube = f"def cube(values):\n    return values ** {3 if is_right(assignment, n) else 2}"
            work = saved(solved(assignment="other", cube=cube))
        files[f"submission_{n}/work.ipynb"] = work
        time = due.astimezone(ZoneInfo("UTC")) + timedelta(hours=HOURS_LATE.get((assignment, n), -5))
        records += [f"submission_{n}:", f"  :created_at: {time:%Y-%m-%d %H:%M:%S}.0 Z", "  :submitters:"]
        for m in (m for m in range(30) if author(assignment, m) == n):
            records += [f"  - :name: {name_of(m, assignment)}", f"    :sid: '00{700 + m}'"]
            records += [f"    :email: {email(m, assignment)}"]
    return folder_of(folder / assignment, files | {"submission_metadata.yml": "\n".join(records)})


def roster(path, assignment):
    """Canvas's gradebook at the time of that assignment. The excusal is entered only at the end."""
    lines = ["Student,ID,SIS User ID,SIS Login ID,Section,Warm up (1),Stats (2),Cubes (3)"]
    lines += ["Points Possible,,,,,5,13,20"]
    for n in range(30):
        mark = "EX" if n == EXCUSED_IN_LMS and assignment == "cubes" else ""
        lines += [f"{name_of(n, assignment)},{100 + n},00{700 + n},{email(n, assignment)},A,,{mark},"]
    path.write_text("\n".join(lines))
    return path


def by_hand(n):
    """Each assignment's points, and the slip days left. This uses nothing of cpsy's."""
    points, left = {}, 3
    for name in DUE:
        if (name, n) in (("stats", EXCUSED_IN_LMS), ("warm_up", EXCUSED_BY_COMMAND)):
            continue
        code = STATS[n % 4][1] if name == "stats" else MAXIMA[name] * is_right(name, author(name, n))
        days = DAYS_LATE.get((name, author(name, n)), 0) - 2 * ((name, n) == ("stats", EXTENDED))
        spent = min(days, left)
        left -= spent
        written = 1.5 * ((name, n) == ("stats", MARKED))
        points[name] = 0 if (name, n) in ABSENT else code * (1 - min(0.1 * (days - spent), 0.3)) + written
    return points, left


def percent(points, names, weights):
    return 100 * sum(weights[k] * points[k] / MAXIMA[k] for k in names) / sum(weights[k] for k in names)


class Term:
    def __init__(self, root):
        self.root, self.solutions = root, root / "course/solutions"
        self.folders = [root / "grades" / name for name in sorted(DUE)]

    def cpsy(self, *arguments):
        done = cpsy(*arguments, course=self.solutions.parent)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    def set_rules(self, more=""):
        text = (TOY / "solutions/course.toml").read_text().replace("[limits]", f"{SETTINGS}{more}\n[limits]")
        (self.solutions / "course.toml").write_text(text)

    def total(self, rules, *flags):
        self.set_rules(rules)
        self.said = self.cpsy("term", *self.folders, "--out", self.root / "term", *flags)
        return {row["student"]: row for row in rows(self.root / "term/term.csv")}


@pytest.fixture(scope="module")
def term(tmp_path_factory, _own_key_cache):
    term = Term(root := tmp_path_factory.mktemp("term"))
    for name, due in DUE.items():
        source = "toy" if name == "stats" else "other"
        folder = shutil.copytree(TOY / "solutions" / source, term.solutions / name)
        (folder / f"{source}.py").rename(folder / f"{name}.py")
        (folder / "assignment.toml").write_text(f"due = {due}")
        if source == "other":
            edit(folder / "checks/cube.py", "points=1", f"points={MAXIMA[name]}")
    term.set_rules()
    for name in DUE:
        listed = roster(root / f"{name}.csv", name)
        term.cpsy("grade", name, export(root, name), "--roster", listed, "--out", root / "grades" / name)
    stats = root / "grades/stats"
    term.cpsy("mark", stats, email(MARKED), "question_1", 1.5)
    term.cpsy("extend", stats, email(EXTENDED), "--days", 2)
    term.cpsy("excuse", root / "grades/warm_up", name_of(EXCUSED_BY_COMMAND), "--reason", "Ill")

    assert totals(stats)[email(15)] == 8.75
    edit(term.solutions / "stats/checks/span.py", "rng.normal(0, 5, 40)", "rng.uniform(1, 5, 40)")
    term.cpsy("grade", "stats", root / "stats", "--out", stats)
    return term


WEIGHTED = "weights = { warm_up = 20, stats = 30, cubes = 50 }"


@pytest.mark.parametrize(("weighted", "dropped"), list(itertools.product([False, True], [0, 1])))
def test_every_total_agrees_with_one_worked_out_by_hand(term, weighted, dropped):
    table = term.total(f"drop_lowest = {dropped}\n{WEIGHTED * weighted}")
    assert sorted(table) == sorted(map(email, range(30)))
    assert list(table[email(0)])[:5] == ["student", *DUE, "total"]
    for n in range(30):
        row, (points, left), weights = table[email(n)], by_hand(n), WEIGHTS if weighted else MAXIMA
        assert {k: float(row[k]) for k in DUE if row[k]} == pytest.approx(
            {k: value for k, value in points.items() if (k, n) not in ABSENT}
        )
        kept = max(
            itertools.combinations(points, len(points) - dropped),
            key=lambda names: (round(percent(points, names, weights), 9), sum(weights[k] for k in names)),
        )
        share = percent(points, kept, weights)
        total = (share, 100) if weighted else (sum(points[k] for k in kept), sum(MAXIMA[k] for k in kept))
        found = [float(row[column]) for column in ("total", "out_of", "percent", "slip_days_left")]
        assert found == pytest.approx([*total, share, left], abs=1e-4), row


def test_what_is_not_final_is_said_and_waits_for_a_flag_to_be_uploaded(term):
    table = term.total(WEIGHTED)
    assert {who: row["missing"] for who, row in table.items() if row["missing"]} == {
        email(11): "warm_up",
        email(12): "cubes",
        email(29): "warm_up, stats, cubes",
    }
    assert [who for who, row in table.items() if row["unmarked"]] == [email(UNMARKED)]
    assert f"{email(UNMARKED)}: stats has unmarked answers" in term.said and "26 of 30" in term.said
    assert table[email(RENAMED)]["name"] == name_of(RENAMED)
    assert "Members of a group have different scores in cubes" in term.said

    term.total(WEIGHTED, "--missing-as-zero", "--unmarked-as-zero")
    maxima, *upload = rows(term.root / "term/term-canvas.csv")
    assert (maxima["Term total"], len(upload)) == ("100", 30)
    for row in upload:
        points = by_hand(int(row["ID"]) - 100)[0]
        cells = dict(zip(DUE, [row["Warm up (1)"], row["Stats (2)"], row["Cubes (3)"]]))
        assert {k: float(cell) for k, cell in cells.items() if cell != "EX"} == pytest.approx(points)
        assert float(row["Term total"]) == pytest.approx(percent(points, points, WEIGHTS), abs=0.0051)


def test_todays_roster_decides_who_is_excused_and_enrolled(term):
    path = roster(term.root / "today.csv", "cubes")
    edit(path, ",EX,", ",,")
    edit(path, f"{email(12)},A,,,", f"{email(12)},A,,,EX")
    edit(path, f"{name_of(0)},100,00700,{email(0)}", "Sample Newcomer,200,00800,newcomer@example.edu")
    table = term.total("", "--roster", path)
    assert (table[email(EXCUSED_IN_LMS)]["missing"], table[email(12)]["excused"]) == ("stats", "cubes")
    assert table[email(0)]["notes"] == "Not on the roster." and table["newcomer@example.edu"]["missing"]
    assert "100" not in [row["ID"] for row in rows(term.root / "term/term-canvas.csv")]


def test_the_page_shows_who_is_behind_and_the_slip_days(term, page):
    term.total(f"drop_lowest = 1\n{WEIGHTED}")
    page.goto((term.root / "term/term.html").as_uri())
    behind = page.inner_text("#behind")
    assert "Has not handed in cubes." in behind and name_of(12) in behind and name_of(MARKED) in behind
    assert name_of(UNMARKED) not in behind and name_of(EXCUSED_IN_LMS) not in page.inner_text("#open")
    page.click(f"#behind a:text('{name_of(1)}')")
    cells = [" ".join(text.split()) for text in page.locator("tr:target td").all_inner_texts()]
    assert cells[1:] == [
        "5 2 slip days",
        "5.4 dropped 1 slip day 1 more day late: −0.6",
        "18 1 day late: −2",
        "92.86",
        "3",
        "0",
    ]
