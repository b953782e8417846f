"""Find a registered file: in CPSY_DATA, else in the cache, else at its pinned address."""

from pathlib import Path

import pooch

from cpsy_core.data import settings
from cpsy_core.resources import shipped_folder

SWITCH_ADVICE = (
    "To work without it, on simulated stand-ins, run `from cpsy_core import data; data.use_simulated()` "
    "first, or set CPSY_SIMULATED=1."
)
DOWNLOADS_OFF = "downloads are switched off by CPSY_DOWNLOAD=0"
DAMAGED_COPY = "the copy in CPSY_DATA is damaged, or is another file."
WRONG_DOWNLOAD = "what arrived is not the expected file. Does your network want you to log in?"


class DataUnavailable(RuntimeError):
    """A data file is not on this machine and could not be downloaded."""

    def _render_traceback_(self) -> list[str]:
        """IPython shows this in place of a traceback."""
        return [str(self)]


def registry() -> pooch.Pooch:
    files = pooch.create(path=settings.cache_folder(), base_url="")
    files.load_registry(shipped_folder("datasets") / "registry.txt")
    return files


def may_download() -> bool:
    return settings.switch("CPSY_DOWNLOAD", default=True)


def local_copy(name: str) -> Path | None:
    """The file or folder `name` in CPSY_DATA, if it is there."""
    folder = settings.path("CPSY_DATA")
    if folder is None:
        return None
    if not folder.is_dir():
        raise DataUnavailable(f"CPSY_DATA names {folder}, which is not a folder. Correct it or unset it.")
    return folder / name if (folder / name).exists() else None


def unavailable(name: str, address: str, cause: object) -> DataUnavailable:
    folder = settings.path("CPSY_DATA") or settings.cache_folder()
    return DataUnavailable(
        f"Could not get {name}: {cause}\n"
        f"Download it from\n    {address}\nand save it as\n    {folder / name}\n{SWITCH_ADVICE}"
    )


def fetch(name: str) -> Path:
    """The path of a file of datasets/registry.txt, checked against its hash."""
    files = registry()
    address = files.get_url(name)

    def is_intact(path: Path) -> bool:
        return f"sha256:{pooch.file_hash(str(path))}" == files.registry[name]

    if copy := local_copy(name):
        if not is_intact(copy):
            raise unavailable(name, address, DAMAGED_COPY)
        return copy
    cached = files.abspath / name
    if cached.is_file() and is_intact(cached):
        return cached
    if not may_download():
        raise unavailable(name, address, f"{DOWNLOADS_OFF}.")
    try:
        return Path(files.fetch(name, progressbar=True))
    except OSError as error:  # the errors of requests are OSErrors too
        raise unavailable(name, address, f"the download failed ({error}).") from None
    except ValueError:
        raise unavailable(name, address, WRONG_DOWNLOAD) from None
