"""Prints what Harbor's own loader makes of each task.toml that is named, or null where it refuses one."""

import json
import sys
import warnings
from pathlib import Path

from harbor.models.task.config import TaskConfig


def load(path: str) -> object:
    try:
        return TaskConfig.model_validate_toml(Path(path).read_text()).model_dump(mode="json")
    except ValueError:
        return None


warnings.simplefilter("ignore", DeprecationWarning)
json.dump({path: load(path) for path in sys.argv[1:]}, sys.stdout)
