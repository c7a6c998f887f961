"""Get files of a model with huggingface_hub, check its view of the cache, and print the folders they are in."""

import sys
from pathlib import Path

from huggingface_hub import hf_hub_download, scan_cache_dir


def main(model: str, names: list[str]) -> None:
    folders = {Path(hf_hub_download(model, name)).parent for name in names}
    if warnings := scan_cache_dir().warnings:
        sys.exit(f"the cache is damaged: {warnings}")
    print(*folders)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
