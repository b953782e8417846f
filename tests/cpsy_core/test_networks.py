"""ResNet-18: its weights, its input and its cached features."""

import hashlib

import huggingface_hub.constants
import numpy as np
import pytest
import torch
from matplotlib.cbook import get_sample_data
from PIL import Image
from torchvision.transforms import functional

from cpsy_core import data
from cpsy_core.data import pretrained
from cpsy_core.helpers import networks

IMAGES = np.random.default_rng(0).integers(0, 256, (18, 20, 24, 3), dtype=np.uint8)
WEIGHTS = b"a small stand-in for the file of weights"


@pytest.fixture
def hub(mock_host, tmp_path, monkeypatch):
    """Hugging Face's own client, pointed at the mock host and an empty cache."""
    digest = hashlib.sha256(WEIGHTS).hexdigest()
    for name, value in {
        "ENDPOINT": mock_host.address,
        "HUGGINGFACE_CO_URL_TEMPLATE": mock_host.address + "/{repo_id}/resolve/{revision}/{filename}",
        "HF_HUB_CACHE": str(tmp_path / "hub"),
        "HF_HUB_DISABLE_IMPLICIT_TOKEN": True,
        "HF_HUB_DISABLE_TELEMETRY": True,
    }.items():
        monkeypatch.setattr(huggingface_hub.constants, name, value)
    # Should the client come to build its addresses another way, stop before it reaches the real host.
    assert huggingface_hub.hf_hub_url(pretrained.REPOSITORY, "file").startswith(mock_host.address)
    monkeypatch.setattr(pretrained, "WEIGHTS_SHA256", digest)
    mock_host.headers.update({"X-Repo-Commit": pretrained.REVISION, "ETag": digest})
    mock_host.path = f"/{pretrained.REPOSITORY}/resolve/{pretrained.REVISION}/model.safetensors"
    return mock_host


@pytest.mark.parametrize(
    ("asked", "found", "chosen", "said"),
    [
        ("", "cuda", "cpu", ""),
        ("", "mps", "cpu", ""),
        ("0", "cuda", "cpu", ""),
        ("1", "cuda", "cuda", networks.GPU_ADVICE),
        ("1", "mps", "mps", networks.GPU_ADVICE),
        ("1", None, "cpu", "CPSY_GPU is on, but torch finds no GPU. Using the CPU."),
    ],
)
def test_a_gpu_is_used_only_on_request(asked, found, chosen, said, empty_cache, monkeypatch, capsys):
    monkeypatch.setenv("CPSY_GPU", asked)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: found == "cuda")
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: found == "mps")
    assert networks.device() == networks.device() == torch.device(chosen)
    assert capsys.readouterr().out.strip() == said


def test_weights_are_downloaded_once_at_the_pinned_revision(hub):
    hub.replies[hub.path] = (200, WEIGHTS)
    assert networks.weights_path().read_bytes() == WEIGHTS
    hub.requests.clear()
    assert networks.weights_path().read_bytes() == WEIGHTS
    assert hub.requests == []


def test_wrong_weights_are_refused_and_then_downloaded_again(hub):
    hub.replies[hub.path] = (200, WEIGHTS.upper())
    with pytest.raises(data.DataUnavailable, match="not the expected file"):
        networks.weights_path()
    hub.replies[hub.path] = (200, WEIGHTS)
    assert networks.weights_path().read_bytes() == WEIGHTS


def test_a_failed_download_gives_advice_that_works(hub, empty_cache):
    with pytest.raises(data.DataUnavailable, match="the download failed") as error:
        networks.resnet18()
    path = empty_cache / "resnet18" / "model.safetensors"
    assert f"https://huggingface.co{hub.path}\nand save it as\n    {path}\n" in str(error.value)
    path.parent.mkdir(parents=True)
    path.write_bytes(WEIGHTS)
    assert networks.weights_path() == path


def test_nothing_is_requested_with_downloads_off(hub, monkeypatch):
    monkeypatch.setenv("CPSY_DOWNLOAD", "0")
    with pytest.raises(data.DataUnavailable, match="CPSY_DOWNLOAD=0"):
        networks.weights_path()
    assert hub.requests == []


def test_weights_in_cpsy_data_come_first_and_are_checked(hub, tmp_path, monkeypatch):
    monkeypatch.setenv("CPSY_DATA", str(tmp_path))
    path = tmp_path / "resnet18" / "model.safetensors"
    path.parent.mkdir()
    path.write_bytes(WEIGHTS)
    assert networks.weights_path() == path
    path.write_bytes(WEIGHTS[:9])
    with pytest.raises(data.DataUnavailable, match="the copy in CPSY_DATA is damaged"):
        networks.weights_path()
    assert hub.requests == []


def test_preprocess_agrees_with_torchvision():
    tensors = torch.stack([functional.to_tensor(image) for image in IMAGES])
    expected = functional.normalize(
        functional.resize(tensors, [16, 16]), [0.485, 0.456, 0.406], [0.229, 0.224, 0.225]
    )
    torch.testing.assert_close(networks.preprocess(IMAGES, 16), expected)
    torch.testing.assert_close(networks.preprocess(IMAGES / 255, 16), expected)
    torch.testing.assert_close(networks.preprocess(IMAGES[0], 16), expected[:1])
    torch.testing.assert_close(networks.preprocess(IMAGES[..., 0], 16)[:, 0], expected[:, 0])


@pytest.mark.parametrize(
    ("images", "message"),
    [
        (None, "pictured_recordings"),
        (IMAGES.astype(float), "floats from 0 to 1"),
        (IMAGES.transpose(0, 3, 1, 2), r"not \(18, 3, 20, 24\)"),
        (np.full((8, 8), np.nan), "nan"),
    ],
)
def test_preprocess_explains_bad_images(images, message):
    with pytest.raises(ValueError, match=message):
        networks.preprocess(images)


def test_untrained_features_are_the_last_layers_mean_and_are_cached(empty_cache, monkeypatch):
    state = torch.get_rng_state()
    features = networks.resnet18_features(IMAGES, trained=False, size=40)
    assert torch.equal(torch.get_rng_state(), state)
    with torch.no_grad():
        maps = networks.resnet18(trained=False).forward_features(networks.preprocess(IMAGES, 40))
    np.testing.assert_allclose(features, maps.mean(dim=(2, 3)), rtol=1e-3, atol=1e-3)
    monkeypatch.delattr(networks, "resnet18")
    assert np.array_equal(networks.resnet18_features(IMAGES, trained=False, size=40), features)


def test_the_cache_tells_requests_apart_and_survives_damage(empty_cache, capsys):
    first = networks.resnet18_features(IMAGES[:1], trained=False, size=32)
    (path,) = (empty_cache / "features").iterdir()
    data.use_simulated()
    for other in (
        networks.resnet18_features(IMAGES[1:2], trained=False, size=32),
        networks.resnet18_features(IMAGES[:1], trained=False, size=33),
        networks.resnet18_features(IMAGES[:1], trained=True, size=32),
    ):
        assert not np.allclose(other, first)
    assert "SIMULATED DATA" in capsys.readouterr().out
    path.write_bytes(path.read_bytes()[:200])
    assert np.array_equal(networks.resnet18_features(IMAGES[:1], trained=False, size=32), first)


@pytest.mark.real_data
def test_the_trained_network_recognises_a_photograph():
    with Image.open(get_sample_data("grace_hopper.jpg", asfileobj=False)) as admiral, torch.no_grad():
        scores = networks.resnet18()(networks.preprocess(admiral))
    assert "military uniform" in [networks.imagenet_classes()[index] for index in scores[0].topk(3).indices]
