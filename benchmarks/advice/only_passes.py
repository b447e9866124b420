"""How often an export that holds only passes is noticed, and how often a whole one is taken for it.

    python -m benchmarks.advice.only_passes [--seeds 0 1 2]

The plants are made up: 600 heats, and inputs that explain three quarters of the variance. Nothing
is trained. `benchmarks.advice.hard_plants` measures the corrected chances.
"""

import argparse
from collections import Counter
from dataclasses import replace
from itertools import product

import numpy as np

from fixtures.known_answers.cut_tables import SCATTERS, passes, plant, specs
from platctl.datasets.hidden_results.edges import find_edges
from platctl.numerics.threads import one_blas_thread
from platctl.plant.specs import Specs

LIMITS = {"22%": 985, "10%": 974, "5%": 967}


def exports(seed):
    """The kind of each export, its table, and its specifications."""
    for (share, least), grades in product(LIMITS.items(), (1, 4, 8)):
        table = passes(plant(seed, grades=grades)[0], least)
        yield f"{share} cut off, {grades} grades", table, specs(table, least)
    for scatter, step, grades, even in product(SCATTERS, (1, 10), (1, 6), (False, True)):
        table, _ = plant(seed, 600, grades, scatter, step, even)
        yield f"whole, {scatter} scatter", table, specs(table, 945)
    for scatter, grades in product(SCATTERS, (1, 6)):
        table, mean = plant(seed, 600, grades, scatter)
        floor = 995 + 30 * table.grades.astype(float)
        table = replace(table, y=(table.y + (floor - mean).clip(0)[:, None]).round())
        yield f"whole, levelling off, {scatter} scatter", table, specs(table, 975)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=range(1000, 1020))
    counts, kinds = Counter(), Counter()
    with one_blas_thread():
        for seed in parser.parse_args().seeds:
            for kind, table, limits in exports(seed):
                kinds[kind] += 1
                for specified, given in enumerate((Specs(), limits)):
                    edges = find_edges(table, given)
                    counts[kind, specified, "noticed"] += bool(edges)
                    counts[kind, specified, "corrected"] += any(e.corrected for e in edges)
    print("Simulated data. Noticed and corrected, without specifications and then with them.")
    for kind, total in kinds.items():
        found = [counts[kind, *key] for key in product((0, 1), ("noticed", "corrected"))]
        print(f"{kind:45}{total:5} plants", *(f"{share:7.1%}" for share in np.array(found) / total))


if __name__ == "__main__":
    main()
