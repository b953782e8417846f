# @title Set-up: run this cell first. You need not read or change it.
def _set_up(assignment: str, exercises: list[str], url: str, environment: dict[str, str]) -> object:
    import importlib.util
    import io
    import json
    import os
    import site
    import subprocess
    import sys
    import tempfile
    import urllib.request
    import zipfile
    from pathlib import Path

    class SetUpStopped(Exception):
        def _render_traceback_(self) -> list[str]:
            return [str(self)]

    def suits(package: Path | zipfile.Path) -> bool:
        checks = package / "cpsy_core" / "_assignments" / assignment / "public_checks.json"
        return checks.is_file() and set(exercises) <= set(json.loads(checks.read_bytes())["checks"])

    def usable(data: bytes) -> bytes:
        return data if zipfile.is_zipfile(io.BytesIO(data)) and suits(zipfile.Path(io.BytesIO(data))) else b""

    def beside_notebook() -> bytes:
        # Files from our zips all have one date, so the version in the name settles a tie.
        wheels = sorted(Path().glob("cpsy_student-*.whl"), reverse=True)
        newest_first = sorted(wheels, key=os.path.getmtime, reverse=True)
        return next(filter(None, (usable(path.read_bytes()) for path in newest_first)), b"")

    def pip_install(*arguments: str) -> None:
        command = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        done = subprocess.run([*command, *arguments], capture_output=True, text=True, errors="replace")
        if done.returncode:
            raise SetUpStopped(
                "The course's package could not be installed. Check your connection and run this cell again. "
                f"If it fails again, show a TA this message.\n\n{done.stderr[-1500:]}"
            )

    def install(data: bytes, home: Path | None) -> None:
        wheel = zipfile.ZipFile(io.BytesIO(data))
        names = [name for name in wheel.namelist() if name.startswith("cpsy_core/")]
        if home and all((home / n).is_file() and (home / n).read_bytes() == wheel.read(n) for n in names):
            return
        print("Installing the course's package. The first time, this can take a few minutes.", flush=True)
        if "google.colab" in sys.modules and importlib.util.find_spec("ipywidgets"):
            # Otter brings a newer one, whose sliders Colab may not draw.
            importlib.import_module("ipywidgets")
        with tempfile.TemporaryDirectory() as folder:
            # pip refuses a name that a browser has changed, such as "... (1).whl".
            path = Path(folder, wheel.namelist()[-1].replace(".dist-info/RECORD", "-py3-none-any.whl"))
            path.write_bytes(data)
            pip_install(str(path))
            if home:
                pip_install("--force-reinstall", "--no-deps", str(path))
        for name in [name for name in sys.modules if name.split(".")[0] == "cpsy_core"]:
            del sys.modules[name]
        if site.ENABLE_USER_SITE:  # pip may just have made that folder
            site.addsitedir(site.getusersitepackages())
        importlib.invalidate_caches()

    if sys.version_info < (3, 11):  # noqa: UP036
        raise SetUpStopped(f"This notebook needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    os.environ.update(environment)
    spec = importlib.util.find_spec("cpsy_core")
    home = Path(spec.origin).parents[1] if spec and spec.origin else None
    if not (home and (home / "autograder" / "release").is_dir()):  # staff have all that is needed
        data, problem = beside_notebook(), ""
        if not data and url:
            try:
                with urllib.request.urlopen(url, timeout=20) as reply:
                    data = usable(reply.read())
                problem = f"\nThe file at {url} is not a package for this notebook: please tell a TA."
            except Exception as error:
                problem = f"\nIt could not be downloaded from {url} ({error})."
        if data:
            install(data, home)
        elif not (home and suits(home)):
            place = f"Put it in the folder {Path.cwd()}"
            if "google.colab" in sys.modules:
                place = "Click the folder icon on the left, upload the file there"
            raise SetUpStopped(
                f"This notebook needs the course's package for {assignment}: the .whl file whose name starts "
                f"with cpsy_student, from the zip that held the notebook.{problem}\n{place}, then run this cell again."
            )

    from cpsy_core.notebook.grader import start

    return start(assignment)
