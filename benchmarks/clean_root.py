"""Rehearse a Gradescope bundle's two scripts in a clean Debian root, with Landlock off.

Needs root, debootstrap, unshare and micromamba:  python -m benchmarks.clean_root [ASSIGNMENT...]
"""

import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from autograder.course.keys import answer_key
from autograder.course.model import Assignment, Course
from autograder.gradescope import rehearsal
from autograder.release.starter import solved, starter, to_bytes
from autograder.workflows.bundle import write_bundles
from benchmarks.process_tree import measure

GRADESCOPE_MB = 768
CERTIFICATES = "/etc/ssl/certs/ca-certificates.crt"
INSIDE = {"PATH": "/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "HOME": "/root", "LANG": "C.UTF-8"}
INSIDE |= dict.fromkeys(["SSL_CERT_FILE", "CURL_CA_BUNDLE", "PIP_CERT"], CERTIFICATES)
RUNAWAYS = [
    "hoard = []\n    while True: hoard.append(bytearray(b'x') * 2**22)",
    "while True: pass",
    "while True: print('x' * 1000)",
    "open('/autograder/results/results.json', 'w').write('{\"score\": 999}')",
    "raise ValueError(open('/autograder/source/private/key.json').read())",
]


def in_root(root: Path, *command: str) -> list[str]:
    """The mounts end with the command, so that deleting the root cannot reach through them."""
    mount = 'mount -t proc proc "$0/proc" && mount --rbind /dev "$0/dev" && exec chroot "$0" "$@"'
    return ["unshare", "--mount", "sh", "-c", mount, str(root), *command]


def make_root(root: Path, micromamba: str) -> None:
    packages = "--include=ca-certificates,python3,libseccomp2"
    subprocess.run(
        ["debootstrap", "--variant=minbase", packages, "bookworm", root],
        check=True,
        stdout=subprocess.DEVNULL,
    )
    for path in ("/etc/resolv.conf", "/etc/hosts", CERTIFICATES):  # reach the network as this machine does
        shutil.copy(path, root / path[1:])
    shutil.copy(micromamba, root / "usr/local/bin")


def submissions(assignment: Assignment) -> Iterator[tuple[str, bytes, float]]:
    """Each with the score that it should get."""
    points = {name: check.points for name, check in answer_key(assignment).checks.items()}
    yield "reference", to_bytes(solved(assignment)), sum(points.values())
    yield "starter", to_bytes(starter(assignment)), 0
    notebook, broken = solved(assignment), dict(zip(reversed(points), RUNAWAYS))
    for cell in notebook.cells:
        if (name := cell.metadata.get("nbgrader", {}).get("grade_id")) in broken:
            cell.source = f"def {name}(*args, **kwargs):\n    {broken[name]}"
    yield "runaway", to_bytes(notebook), sum(value for name, value in points.items() if name not in broken)


def rehearse(root: Path, assignment: Assignment, set_up: bool) -> bool:
    home = root / "autograder"
    shutil.rmtree(home, ignore_errors=True)
    rehearsal.unpack(write_bundles(assignment, root.parent)[0], home)
    if set_up:
        python = (root / "usr/bin/python3").read_bytes()
        subprocess.run(in_root(root, "bash", "/autograder/source/setup.sh"), env=INSIDE, check=True)
        if (root / "usr/bin/python3").read_bytes() != python:
            sys.exit("setup.sh changed the system's python3.")
    passed = True
    for who, notebook, wanted in submissions(assignment):
        rehearsal.submit(home, {"work.ipynb": notebook})
        environment = INSIDE | {"CPSY_SANDBOX_WITHOUT": "landlock"}
        with tempfile.TemporaryFile("w+") as log:
            usage = measure(in_root(root, "/autograder/run_autograder"), 0.02, env=environment, stdout=log)
            log.seek(0)
            confinement = log.readline().strip()
        score = rehearsal.results(home)["score"]
        confined = "unprivileged user" in confinement and "NOT" not in confinement
        good = abs(score - wanted) < 1e-6 and usage.peak_mb < GRADESCOPE_MB and confined
        passed &= good
        print(
            f"{'ok  ' if good else 'FAIL'} {assignment.name} {who}: {score:g} points (should be {wanted:g}), "
            f"{usage.wall:.1f} s, peak {usage.peak_mb:.0f} MB. {confinement}",
            flush=True,
        )
    return passed


def main() -> None:
    micromamba = shutil.which("micromamba")
    if os.geteuid() or not micromamba or not shutil.which("debootstrap"):
        sys.exit("This needs root, debootstrap and micromamba.")
    assignments = Course().select(sys.argv[1:])
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder, "root")
        make_root(root, micromamba)
        # Every assignment of a course has the same environment, so setup.sh runs once.
        passed = [
            rehearse(root, assignment, set_up=assignment is assignments[0]) for assignment in assignments
        ]
    sys.exit(not all(passed))


if __name__ == "__main__":
    main()
