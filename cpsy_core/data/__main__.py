"""`python -m cpsy_core.data` downloads the default data, for later work without a network."""

import sys

from cpsy_core.data import settings
from cpsy_core.data.files import DataUnavailable, fetch, local_copy, registry
from cpsy_core.data.filters import ALEXNET_FIRST_LAYER, ALEXNET_WEIGHTS
from cpsy_core.data.pretrained import weights_path


def fetch_all() -> None:
    for name in registry().registry:
        if name != ALEXNET_WEIGHTS or not local_copy(ALEXNET_FIRST_LAYER):
            fetch(name)
    weights_path()


if __name__ == "__main__":
    try:
        fetch_all()
    except DataUnavailable as error:
        sys.exit(str(error))
    print(f"All the default data is on this machine. The cache is {settings.cache_folder()}.")
