"""Grades logs with the code of SWE-bench. Each line of stdin is a case, and gets a line: is it resolved?"""

import importlib.util
import json
import sys
from types import ModuleType
from typing import Any


def load() -> tuple[Any, Any]:
    """Imports the graders alone: the packages' own imports need Docker's client and the hub's."""
    spec = importlib.util.find_spec("swebench")
    assert spec is not None and spec.submodule_search_locations
    root = spec.submodule_search_locations[0]
    for name, folder in (("swebench", root), ("swebench.harness", root + "/harness")):
        sys.modules[name] = ModuleType(name)
        sys.modules[name].__path__ = [folder]
    return importlib.import_module("swebench.harness.grading"), importlib.import_module("swebench.harness.log_parsers")


grading, parsers = load()
for line in sys.stdin:
    case = json.loads(line)
    statuses = parsers.PARSER_REGISTRY["parse_log_" + case["parser"]](case["log"], None)
    report = grading.get_eval_tests_report(statuses, case)
    print(json.dumps(grading.get_resolution_status(report) == "RESOLVED_FULL"))
