"""How many standard errors lie on each side of an interval that holds with a given chance.

SciPy has both, but its import would add 0.2 s to commands that take less than one.
"""

from statistics import NormalDist


def normal_factor(level: float) -> float:
    return NormalDist().inv_cdf((1 + level) / 2)


def t_factor(level: float, freedom: int) -> float:
    """Student's t by the Cornish-Fisher series. Up to a level of 0.99 it is within 1.3% from four
    degrees of freedom on; with fewer it is too small."""
    z = normal_factor(level)
    terms = (
        z,
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
    )
    return sum(term / freedom**power for power, term in enumerate(terms))
