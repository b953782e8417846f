"""Finding, downloading and checking registered files. Every download is from a loopback mock."""

import hashlib
import io
import re
import subprocess
import sys
import tomllib

import numpy as np
import pytest

from cpsy_core import data
from cpsy_core.data import files
from cpsy_core.data.filters import ALEXNET_WEIGHTS
from cpsy_core.resources import shipped_folder

NAME, CONTENT = "lab/spikes.csv", b"site,rate\n1,12.5\n"


@pytest.fixture
def publish(mock_host, tmp_path, monkeypatch):
    """Replaces the registry by one file on the mock host."""
    monkeypatch.setattr(files, "shipped_folder", lambda name: tmp_path)

    def publish(name, content):
        digest = hashlib.sha256(content).hexdigest()
        (tmp_path / "registry.txt").write_text(f"{name} sha256:{digest} {mock_host.address}/{name}\n")
        mock_host.replies[f"/{name}"] = (200, content)

    publish(NAME, CONTENT)
    return publish


def save(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)
    return path


def test_every_registered_file_has_a_hash_and_a_pinned_address():
    registry = files.registry()
    assert ALEXNET_WEIGHTS in registry.registry
    for name, digest in registry.registry.items():
        assert re.fullmatch("sha256:[0-9a-f]{64}", digest)
        commit_or_hash = f"/[0-9a-f]{{40}}/|-{digest[7:15]}.pth$"
        assert re.match(f"https://.*({commit_or_hash})", registry.get_url(name))


def test_alexnets_address_is_torchvisions():
    from torchvision.models import AlexNet_Weights

    assert files.registry().get_url(ALEXNET_WEIGHTS) == AlexNet_Weights.IMAGENET1K_V1.url


def test_every_set_has_a_citation_and_a_licence():
    credits = tomllib.loads((shipped_folder("datasets") / "credits.toml").read_text(encoding="utf-8"))
    assert {name.split("/")[0] for name in files.registry().registry} <= set(credits)
    assert all(entry["citation"] and entry["licence"] for entry in credits.values())


def test_a_file_is_downloaded_once_with_a_progress_bar(publish, mock_host, empty_cache, capsys):
    assert files.fetch(NAME) == files.fetch(NAME) == empty_cache / NAME
    assert (empty_cache / NAME).read_bytes() == CONTENT
    assert mock_host.requests == [f"/{NAME}"]
    assert "100%" in capsys.readouterr().err


def test_a_damaged_file_in_the_cache_is_downloaded_again(publish, empty_cache):
    save(empty_cache / NAME, CONTENT[:5])
    assert files.fetch(NAME).read_bytes() == CONTENT


def test_cpsy_data_comes_before_the_cache_and_the_network(
    publish, mock_host, empty_cache, tmp_path, monkeypatch
):
    save(empty_cache / NAME, CONTENT)
    copy = save(tmp_path / "course data" / NAME, CONTENT)
    monkeypatch.setenv("CPSY_DATA", str(tmp_path / "course data"))
    assert files.fetch(NAME) == copy
    assert mock_host.requests == []


def test_a_file_that_cpsy_data_lacks_goes_to_the_cache(publish, empty_cache, tmp_path, monkeypatch):
    monkeypatch.setenv("CPSY_DATA", str(tmp_path))
    assert files.fetch(NAME) == empty_cache / NAME


def test_a_damaged_file_in_cpsy_data_is_reported_and_left_alone(publish, tmp_path, monkeypatch):
    copy = save(tmp_path / NAME, b"edited")
    monkeypatch.setenv("CPSY_DATA", str(tmp_path))
    with pytest.raises(data.DataUnavailable, match="the copy in CPSY_DATA is damaged"):
        files.fetch(NAME)
    assert copy.read_bytes() == b"edited"


def test_a_mistyped_cpsy_data_is_reported(publish, tmp_path, monkeypatch):
    monkeypatch.setenv("CPSY_DATA", str(tmp_path / "dtaa"))
    with pytest.raises(data.DataUnavailable, match="dtaa, which is not a folder"):
        files.fetch(NAME)


@pytest.mark.parametrize(
    ("reply", "cause"),
    [((404, b""), "404"), ((503, b""), "503"), ((200, b"<html>Log in</html>"), "not the expected file")],
)
def test_a_failed_download_gives_advice_that_works(publish, mock_host, empty_cache, reply, cause):
    mock_host.replies[f"/{NAME}"] = reply
    with pytest.raises(data.DataUnavailable, match=cause) as error:
        files.fetch(NAME)
    advice = f"from\n    {mock_host.address}/{NAME}\nand save it as\n    {empty_cache / NAME}\n"
    assert advice in str(error.value)
    assert not [path for path in empty_cache.rglob("*") if path.is_file()]
    save(empty_cache / NAME, CONTENT)
    assert files.fetch(NAME).read_bytes() == CONTENT


def test_nothing_is_requested_with_downloads_off(publish, mock_host, monkeypatch):
    monkeypatch.setenv("CPSY_DOWNLOAD", "0")
    with pytest.raises(data.DataUnavailable, match="CPSY_DOWNLOAD=0"):
        files.fetch(NAME)
    assert mock_host.requests == []


def test_a_switch_with_an_unclear_value_is_refused(monkeypatch):
    monkeypatch.setenv("CPSY_SIMULATED", "maybe")
    with pytest.raises(ValueError, match="CPSY_SIMULATED must be 1 or 0"):
        data.recordings()


def test_alexnets_filters_come_from_a_downloaded_checkpoint(publish):
    import torch

    layer = torch.nn.Conv2d(3, 64, 11)
    checkpoint = io.BytesIO()
    torch.save({"features.0.weight": layer.weight, "features.0.bias": layer.bias}, checkpoint)
    publish(ALEXNET_WEIGHTS, checkpoint.getvalue())
    filters = data.alexnet_filters()
    np.testing.assert_array_equal(filters.weights, layer.weight.detach())
    np.testing.assert_array_equal(filters.bias, layer.bias.detach())


def test_alexnets_filters_in_cpsy_data_take_precedence(empty_cache, tmp_path, monkeypatch):
    monkeypatch.setenv("CPSY_DATA", str(tmp_path))
    path = save(tmp_path / "alexnet/conv1.npz", b"")
    np.savez(path, weight=np.full((96, 3, 11, 11), 0.5), bias=np.zeros(96))
    filters = data.alexnet_filters()
    assert filters.weights.sum() == 0.5 * 96 * 3 * 11 * 11
    assert "own copy, alexnet/conv1.npz" in filters.citation
    np.savez(path, weight=np.zeros((11, 11, 3, 96)), bias=np.zeros(96))
    with pytest.raises(data.DataUnavailable, match=r"'weight', shape \(n, 3, 11, 11\)"):
        data.alexnet_filters()


def test_the_download_command_fails_without_a_traceback(empty_cache):
    result = subprocess.run([sys.executable, "-m", "cpsy_core.data"], capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.startswith("Could not get")


def test_a_notebook_shows_the_advice_without_a_traceback(empty_cache):
    code = "from cpsy_core import data; data.recordings()"
    command = [sys.executable, "-m", "IPython", "--quick", "--HistoryManager.enabled=False", "-c", code]
    shown = subprocess.run(command, capture_output=True, text=True).stdout
    assert "Could not get" in shown
    assert "Traceback" not in shown
