"""Do the job of `harness skills search` with rank_bm25, and print the ten best skills.

Usage: bm25.py DIR QUERY

It uses PyYAML's parser in C, in its fastest mode, and no more checks than that a file is UTF-8.
"""

import os
import re
import sys
from collections.abc import Iterator

import yaml
from rank_bm25 import BM25Okapi

WORD = re.compile(r"[^\W_]+")


def skill_files(folder: str) -> Iterator[tuple[str, str]]:
    for entry in os.scandir(folder):
        if entry.is_dir():
            yield from skill_files(entry.path)
        elif entry.name == "SKILL.md":
            yield os.path.basename(folder), entry.path


def description(path: str) -> str:
    with open(path, "rb", buffering=0) as file:
        front = file.read().decode().partition("\n---")[0]
    return str(yaml.load(front, yaml.CBaseLoader)["description"])


def main(library: str, query: str) -> None:
    skills = list(skill_files(library))
    index = BM25Okapi([WORD.findall(f"{name} {description(path)}".lower()) for name, path in skills])
    for name, _ in index.get_top_n(WORD.findall(query.lower()), skills, n=10):
        print(name)


if __name__ == "__main__":
    main(*sys.argv[1:])
