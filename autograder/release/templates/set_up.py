# @title Set-up: run this cell first. You need not read or change it.
def _set_up(
    assignment: str, exercises: list[str], url: str, environment: dict[str, str], name: str, inner: str
) -> object:
    import importlib.metadata
    import importlib.util
    import io
    import json
    import os
    import platform
    import re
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
        checks = package / inner / "_assignments" / assignment / "public_checks.json"
        has_both = checks.is_file() and (package / "cpsy_check" / "__init__.py").is_file()
        return has_both and set(exercises) <= set(json.loads(checks.read_bytes())["checks"])

    def usable(data: bytes) -> bytes:
        return data if zipfile.is_zipfile(io.BytesIO(data)) and suits(zipfile.Path(io.BytesIO(data))) else b""

    def beside_notebook() -> bytes:
        # Files from our zips all have one date, so the name settles a tie: this assignment's, then the version.
        wheels = sorted(Path().glob(f"{name}-*.whl"), reverse=True)
        wheels.sort(key=lambda path: (path.stat().st_mtime, f"_for_{assignment}-" in path.name), reverse=True)
        return next(filter(None, (usable(path.read_bytes()) for path in wheels)), b"")

    def of_later_assignments(home: Path, files: list[str]) -> dict[Path, bytes]:
        """What a later package has installed beyond these files. Its notebooks still need that."""
        paths = {path for path in (home / inner).rglob("*") if path.is_file() and path.suffix != ".pyc"}
        more = paths - {home / file for file in files}
        is_later = any(path.name == "public_checks.json" for path in more)
        return {path: path.read_bytes() for path in more if is_later}

    def pip_install(*arguments: str | Path) -> str:
        """Gives pip's complaint, if it fails."""
        command = [sys.executable, "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
        done = subprocess.run([*command, *arguments], capture_output=True, text=True, errors="replace")
        return done.stderr[-1500:] or "pip failed." if done.returncode else ""

    def installs_on_colab(path: Path) -> bool:
        """With all of its versions held, since its kernel and sliders break if they change."""
        if "google.colab" not in sys.modules:
            return False
        others = {each.name for each in importlib.metadata.distributions()} - {name.replace("_", "-"), None}
        pins = [f"{each}=={importlib.metadata.version(each)}" for each in others]
        valid = [pin for pin in pins if re.fullmatch(r"[\w.-]+==[\d.]+(rc\d+|post\d+)?(\+\w+)?", pin)]
        path.with_name("pins.txt").write_text("\n".join(valid))
        return not pip_install("--constraint", path.with_name("pins.txt"), path)

    def why_not(wheel: zipfile.ZipFile) -> str:
        about = wheel.read(wheel.namelist()[-1].replace("RECORD", "METADATA")).decode()
        computer = {("darwin", "x86_64"): "an Intel Mac", ("win32", "ARM64"): "Windows on ARM"}
        without_torch = computer.get((sys.platform, platform.machine()))
        if without_torch and "Requires-Dist: torch" in about:
            return (
                f"This course needs PyTorch, which pip cannot install for this Python ({without_torch}). "
                "Work in Google Colab instead: choose File > Upload notebook there, and run this cell."
            )
        return (
            "The course's package could not be installed. Check your connection and run this cell again. "
            "If it fails again, show a TA this message."
        )

    def install(data: bytes, home: Path | None) -> None:
        wheel = zipfile.ZipFile(io.BytesIO(data))
        files = [file for file in wheel.namelist() if ".dist-info/" not in file]
        if home and all((home / f).is_file() and (home / f).read_bytes() == wheel.read(f) for f in files):
            return
        print("Installing the course's package. The first time, this can take a few minutes.", flush=True)
        kept = of_later_assignments(home, files) if home else {}
        with tempfile.TemporaryDirectory() as folder:
            # pip refuses a name that a browser has changed, such as "... (1).whl".
            path = Path(folder, wheel.namelist()[-1].replace(".dist-info/RECORD", "-py3-none-any.whl"))
            path.write_bytes(data)
            problem = "" if installs_on_colab(path) else pip_install(path)
            if home and not problem:
                problem = pip_install("--force-reinstall", "--no-deps", path)
        for path in (path for path in kept if not path.exists()):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(kept[path])
        if problem:
            raise SetUpStopped(f"{why_not(wheel)}\n\n{problem}")
        for module in [module for module in sys.modules if module.split(".")[0] in ("cpsy_check", inner)]:
            del sys.modules[module]
        if site.ENABLE_USER_SITE:  # pip may just have made that folder
            site.addsitedir(site.getusersitepackages())
        importlib.invalidate_caches()

    if sys.version_info < (3, 11):  # noqa: UP036
        raise SetUpStopped(f"This notebook needs Python 3.11 or newer, and this is {sys.version.split()[0]}.")
    os.environ.update(environment)
    spec = importlib.util.find_spec("cpsy_check")
    home = Path(spec.origin).parents[1] if spec and spec.origin else None
    if (
        home and (home / "autograder" / "release").is_dir()
    ):  # staff have the engine, but perhaps not the library
        sys.path += [
            str(folder) for folder in Path.cwd().parents if (folder / "solutions/course.toml").is_file()
        ]
        if not importlib.util.find_spec(inner) and (data := beside_notebook()):
            sys.path.append(tempfile.mkdtemp())
            zipfile.ZipFile(io.BytesIO(data)).extractall(sys.path[-1])
    else:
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
                f"with {name}, from the zip that held the notebook.{problem}\n{place}, then run this cell again."
            )

    from cpsy_check.notebook.grader import start

    return start(assignment, inner)
