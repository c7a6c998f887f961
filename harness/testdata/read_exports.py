"""Reads exports with others' code: each ATIF folder with Harbor's validator, and each Parquet file with Arrow."""

import sys
from pathlib import Path

import pyarrow.parquet
from harbor.utils.trajectory_validator import TrajectoryValidator


def main() -> None:
    for path in map(Path, sys.argv[1:]):
        if path.is_dir():
            validator = TrajectoryValidator()
            files = sorted(path.iterdir())
            for file in files:
                if not validator.validate(file):
                    sys.exit(f"{file}: {validator.get_errors()}")
            print(len(files), "trajectories")
        else:
            rows = pyarrow.parquet.read_table(path).to_pylist()
            calls = sum(len(message["calls"]) for row in rows for message in row["messages"])
            print(len(rows), "rows,", calls, "calls, rewards", [row["reward"] for row in rows])


if __name__ == "__main__":
    main()
