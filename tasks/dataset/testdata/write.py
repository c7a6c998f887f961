"""Writes this folder's Parquet files with pyarrow, in the layouts that its old and new versions give lists."""

from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

ROWS: list[dict[str, Any]] = [
    {
        "id": "a",
        "tests": ["x", "y é"],
        "prompt": [{"role": "system", "content": "s"}, {"role": "user", "content": "u"}],
        "extra": {"task": 12, "weight": float("nan"), "names": [], "nothing": None},
    },
    {"id": "b", "tests": [], "prompt": None, "extra": {"task": 7, "weight": 0.5, "names": ["n"], "nothing": None}},
    {"id": None, "tests": None, "prompt": [], "extra": None},
]

table = pa.Table.from_pylist(ROWS)
folder = Path(__file__).parent
pq.write_table(table, folder / "element.parquet", store_schema=False)
pq.write_table(
    table,
    folder / "item.parquet",
    store_schema=False,
    use_compliant_nested_type=False,
    compression="zstd",
    data_page_version="2.0",
    row_group_size=2,
)
