"""Writes vectors.json with SciPy and statsmodels: python vectors.py > vectors.json"""

import json
import math
import random
from fractions import Fraction

import numpy as np
from scipy import optimize, stats
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint
from statsmodels.stats.weightstats import DescrStatsW

rng = random.Random(6)


def cell(n: int, p: float) -> list[int]:
    passed = sum(rng.random() < p for _ in range(n))
    return [passed, n - passed]


def least(shares: list[float]) -> float:
    """Mixes zeros into the sample until its mean is 1.96 standard errors away."""

    def gap(zeros: float) -> float:
        mixed = DescrStatsW(shares + [0], weights=[(1 - zeros) / len(shares)] * len(shares) + [zeros])
        return float(np.mean(shares) - mixed.mean - stats.norm.ppf(0.975) * mixed.std / math.sqrt(len(shares)))

    return float(np.mean(shares) * (1 - optimize.brentq(gap, 1e-9, 1 - 1e-12, xtol=1e-14))) if any(shares) else 0


def score(cells: list[list[int]]) -> dict[str, object]:
    p = float(sum(Fraction(c, c + f) for c, f in cells) / len(cells))
    if len(cells) == 1:
        low, high = proportion_confint(cells[0][0], sum(cells[0]), method="wilson")
    elif all(0 in c for c in cells):
        low, high = proportion_confint(sum(f == 0 for _, f in cells), len(cells), method="wilson")
    else:
        low, high = least([c / (c + f) for c, f in cells]), 1 - least([f / (c + f) for c, f in cells])
    repeats = []
    for k in range(1, min(10, max(map(sum, cells))) + 1):
        able = [(c, f) for c, f in cells if c + f >= k]
        repeats.append({
            "k": k,
            "pass_at_k": np.mean([stats.hypergeom.sf(0, c + f, c, k) for c, f in able]),
            "pass_hat_k": np.mean([math.comb(c, k) / math.comb(c + f, k) for c, f in able]),
            "scenarios": len(able),
        })
    return {"cells": cells, "rate": {"value": p, "low": low, "high": high}, "repeats": repeats}


def exact(pairs: list[list[int]]) -> dict[str, object]:
    if len(pairs) == 1:
        table = [pairs[0][:2], pairs[0][2:]]
        p = 2 * min(stats.fisher_exact(table, alternative=side).pvalue for side in ("less", "greater"))
    elif all(a + b == 1 == c + d for a, b, c, d in pairs):
        p = mcnemar([[0, pairs.count([1, 0, 0, 1])], [pairs.count([0, 1, 1, 0]), 0]], exact=True).pvalue
    else:
        pmf = np.ones(1)
        for a, b, c, d in pairs:
            pmf = np.convolve(pmf, stats.hypergeom.pmf(range(c + d + 1), a + b + c + d, a + c, c + d))
        seen = sum(c for _, _, c, _ in pairs)
        p = 2 * min(pmf[: seen + 1].sum(), pmf[seen:].sum())
    return {"pairs": pairs, "p": min(1, p)}


suites = [[[7, 3]], [[0, 4]], [[5, 0]] * 8, [[0, 3]] * 5, [[5, 0], [0, 5]] * 6, [[10, 10]] * 4, [[1, 0]] * 17 + [[0, 1]] * 3]
suites += [[cell(n, rng.betavariate(s * 2, s)) for _ in range(m)] for m, n, s in [(2, 30, 50), (3, 40, 50), (12, 5, 1), (30, 8, 5), (61, 4, 0.5)]]
suites += [[cell(rng.randint(1, 9), rng.random()) for _ in range(m)] for m in (7, 40)]

tests = [[[5, 0, 0, 5]], [[9, 1, 4, 6]], [[2, 7, 11, 3]], [[3, 3, 3, 3]], [[5100, 4900, 4900, 5100]]]
tests += [[[1, 0, 0, 1]] * worse + [[0, 1, 1, 0]] * better + [[1, 0, 1, 0]] * 4 for worse, better in [(1, 0), (6, 0), (9, 3)]]
tests += [[cell(rng.randint(1, 8), a) + cell(rng.randint(1, 8), b) for _ in range(m)] for m, a, b in [(3, 0.8, 0.5), (25, 0.7, 0.5), (60, 0.5, 0.55)]]

ps = [0.04, 0.001, 0.3, 0.011, 0.011, 0.9, 0.012]
print(json.dumps({
    "scores": [score(cells) for cells in suites],
    "tests": [exact(pairs) for pairs in tests],
    "holm": {"given": ps, "adjusted": list(multipletests(ps, method="holm")[1])},
}))
