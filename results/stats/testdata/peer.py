"""Reads pairs of runs as JSON, and prints what SciPy makes of each."""

import json
import sys

import numpy as np
from numpy.typing import NDArray
from scipy import stats

Counts = NDArray[np.int64]


def drop_chance(old: Counts, new: Counts, repeats: int) -> float:
    if len(old) == 1:
        table = [[new[0], repeats - new[0]], [old[0], repeats - old[0]]]
        return float(stats.fisher_exact(table, alternative="less").pvalue)
    chances = np.ones(1)
    for passes in old + new:
        chances = np.convolve(chances, stats.hypergeom.pmf(np.arange(repeats + 1), 2 * repeats, passes, repeats))
    return float(chances[: new.sum() + 1].sum())


def proportion(passes: Counts, repeats: int) -> list[float]:
    trials, passed = len(passes) * repeats, int(passes.sum())
    if repeats == 1:
        return list(stats.binomtest(passed, trials).proportion_ci(method="exact"))
    padded = np.append(passes / repeats, [0, 1])
    effect = stats.sem(padded) ** 2 / (padded.mean() * (1 - padded.mean()) / (trials + 2 * repeats - 1))
    worth = trials / max(effect, 1)
    hits = worth * passed / trials
    low = stats.beta.ppf(0.025, hits, worth - hits + 1) if passed > 0 else 0
    high = stats.beta.ppf(0.975, hits + 1, worth - hits) if passed < trials else 1
    return [low, high]


def sampled(old: Counts, new: Counts, repeats: int) -> list[float]:
    changes = (new - old) / repeats
    padded = np.append(changes, [-1, 1])
    low, high = stats.norm.interval(0.95, padded.mean(), stats.sem(padded))
    return [max(min(low, changes.mean()), -1), min(max(high, changes.mean()), 1)]


def repeated(old: Counts, new: Counts, repeats: int) -> list[float]:
    outcomes = np.arange(repeats) < np.append(old, new)[:, None]
    trials = len(old) * repeats
    spread = repeats * outcomes.var(axis=1, ddof=1).sum() + 2
    return list(np.clip(stats.norm.interval(0.95, (new - old).sum() / trials, np.sqrt(spread) / trials), -1, 1))


def figures(old: Counts, new: Counts, repeats: int) -> list[float]:
    found = [drop_chance(old, new, repeats), *proportion(new, repeats), *sampled(old, new, repeats)]
    if repeats > 1:
        found += repeated(old, new, repeats)
    if len(old) > 1:
        found += stats.ttest_rel(new / repeats, old / repeats).confidence_interval()
    return [float(figure) for figure in found]


json.dump([figures(np.array(p["Old"]), np.array(p["New"]), p["Repeats"]) for p in json.load(sys.stdin)], sys.stdout)
