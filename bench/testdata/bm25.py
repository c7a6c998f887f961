"""Do the job of `harness skills search` with rank_bm25, and print the ten best skills.

Usage: bm25.py DIR QUERY

It reads the same text and makes the same words, with PyYAML's parser in C in its fastest mode.
It has none of our care for broken files, links and repeated names.
"""

import os
import re
import sys
from collections.abc import Iterator

import yaml
from rank_bm25 import BM25Okapi

WORD = re.compile(r"[^\W_]+")


def words(text: str) -> list[str]:
    return [w[:-1] if w[-1] == "s" and len(w) > 3 and w[-2] != "s" else w for w in WORD.findall(text.lower())]


def skill_files(folder: str) -> Iterator[tuple[str, str]]:
    for entry in os.scandir(folder):
        if entry.is_dir():
            yield from skill_files(entry.path)
        elif entry.name == "SKILL.md":
            yield os.path.basename(folder), entry.path


def description(path: str) -> str:
    with open(path, encoding="utf-8-sig") as file:
        front = file.read(2048).partition("\n---")[0]
    return str(yaml.load(front, yaml.CBaseLoader)["description"])


def main(library: str, query: str) -> None:
    skills = list(skill_files(library))
    index = BM25Okapi([words(f"{name} {description(path)}") for name, path in skills])
    for name, _ in index.get_top_n(words(query), skills, n=10):
        print(name)


if __name__ == "__main__":
    main(*sys.argv[1:])
