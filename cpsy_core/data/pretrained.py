"""The file of ResNet-18's trained weights."""

from pathlib import Path

import pooch

from cpsy_core.data import settings
from cpsy_core.data.files import (
    DAMAGED_COPY,
    DOWNLOADS_OFF,
    WRONG_DOWNLOAD,
    local_copy,
    may_download,
    unavailable,
)

REPOSITORY = "timm/resnet18.a1_in1k"
REVISION = "491b427b45c94c7fb0e78b5474cc919aff584bbf"
WEIGHTS_ADDRESS = f"https://huggingface.co/{REPOSITORY}/resolve/{REVISION}/model.safetensors"
WEIGHTS_SHA256 = "80c49dee3da4822c009c5a7fe591e9223c5a2cfcf95a4067ca4dfb5a7b89c612"
WEIGHTS_FILE = "resnet18/model.safetensors"


def weights_path() -> Path:
    """The trained weights, checked against their hash: in CPSY_DATA, else a cache, else from Hugging Face."""
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    def is_intact(path: str | Path) -> bool:
        return pooch.file_hash(str(path)) == WEIGHTS_SHA256

    if copy := local_copy(WEIGHTS_FILE):
        if not is_intact(copy):
            raise unavailable(WEIGHTS_FILE, WEIGHTS_ADDRESS, DAMAGED_COPY)
        return copy
    in_hub_cache = try_to_load_from_cache(REPOSITORY, "model.safetensors", revision=REVISION)
    for cached in (settings.cache_folder() / WEIGHTS_FILE, in_hub_cache):
        if isinstance(cached, str | Path) and Path(cached).is_file() and is_intact(cached):
            return Path(cached)
    if not may_download():
        raise unavailable(WEIGHTS_FILE, WEIGHTS_ADDRESS, f"{DOWNLOADS_OFF}.")
    try:
        damaged = isinstance(in_hub_cache, str)
        path = hf_hub_download(REPOSITORY, "model.safetensors", revision=REVISION, force_download=damaged)
    except Exception as error:  # its errors share no base class across versions
        raise unavailable(WEIGHTS_FILE, WEIGHTS_ADDRESS, f"the download failed ({error}).") from None
    if not is_intact(path):
        raise unavailable(WEIGHTS_FILE, WEIGHTS_ADDRESS, WRONG_DOWNLOAD)
    return Path(path)
