"""Learning how much of their held-out error the samples of one heat have in common."""

import numpy as np

from platctl.datasets.table import Table, ranges_of
from platctl.numerics.arrays import Floats, Integers, Mask
from platctl.numerics.by_heat import deviations, numbered, shuffled
from platctl.registry.predictor import Predictor, Unseen
from platctl.registry.uncertainty.intervals import Calibration
from platctl.registry.uncertainty.own_results import Kinship, nearness, unusual

_LEAST_HEATS = 10  # with several results
_MOST_SAMPLES, _MOST_OF_A_HEAT = 3000, 24
_WITHIN_HEAT = 0.1  # of its variance, below which an input belongs to the heat
_PROBES = 48
_NEAR_SHARES, _REACHES = (0.3, 0.6, 0.9), (0.1, 0.3, 1.0)  # the latter of the usual distance
_OWN_SHARES = np.r_[np.geomspace(0.003, 0.3, 14), np.linspace(0.35, 1, 14)]
_NEAR_GAIN = 4.0  # what a near part must add to the log likelihood
_WORTHWHILE = 0.97  # of the plain interval
_WILD = 8.0  # times the local scale
_LEVEL = 0.9
# Without repeats at equal inputs, nothing shows the lab's own scatter. So no further test is
# taken to be surer than all but this share of the training samples were.
_SUREST = 0.25


def learned_kinship(predictor: Predictor, table: Table, unseen: Unseen) -> Kinship | None:
    """None where few heats were tested twice, or their results say nothing of each other."""
    if (np.bincount(numbered(table.heats)) > 1).sum() < _LEAST_HEATS:
        return None
    random, count = np.random.default_rng(0), len(table.properties)
    parts, reach, (least, margin) = np.ones((3, count)), np.ones(count), np.zeros((2, count))
    kinship = Kinship(*_inputs(predictor, table, unseen, random), parts, reach, least, margin)
    half_widths = predictor.model.calibration.half_widths(_LEVEL)
    for at in np.flatnonzero(np.isfinite(half_widths) & (half_widths > 0)).tolist():
        groups = _by_size(table.heats, ~np.isnan(unseen.errors[:, at]), random)
        if sum(map(len, groups)) < _LEAST_HEATS:
            continue
        heats = _Heats(kinship, table, unseen, at, groups)
        parts[:, at], reach[at] = heats.likeliest()
        errors, sizes, least[at] = heats.each_from_the_others(parts[:, at], reach[at])
        codes = np.concatenate([table.heats[rows].ravel() for rows in groups])
        needed = Calibration(errors[:, None], codes).half_widths(_LEVEL)[0] / half_widths[at]
        margin[at] = needed if needed * sizes.mean() < _WORTHWHILE else 0
    return kinship if margin.any() else None


def _inputs(
    predictor: Predictor, table: Table, unseen: Unseen, random: np.random.Generator
) -> tuple[Floats, Floats, Floats]:
    """`of_heat`, `spans` and `effects`. An effect is that of taking another sample's value."""
    x, (low, high), heat = table.x, ranges_of(table.inputs), numbered(table.heats)
    repeats = len(x) - heat.max() - 1
    within = np.array([(deviations(column, heat) ** 2).sum() / repeats for column in x.T])
    spans = np.where([bool(variable.levels) for variable in table.inputs], 0, high - low)
    rows, donors = random.integers(len(x), size=(2, _PROBES))
    probes = np.where(np.eye(len(spans), dtype=bool)[:, None], x[donors], x[rows])
    bare = predictor.bare()
    after = bare.values(probes.reshape(-1, len(spans))).reshape(len(spans), _PROBES, -1)
    changes = (after - bare.values(x[rows])) / unseen.scale[rows]
    moves = x[donors] - x[rows]
    moves = np.where(spans > 0, moves / np.where(spans > 0, spans, 1), moves != 0)
    effects = np.sqrt((changes**2).sum(axis=1) / (moves**2).sum(axis=0).clip(1e-12)[:, None])
    return 1.0 * (within <= _WITHIN_HEAT * x.var(axis=0)), spans, effects.round(5)


def _by_size(heats: Integers, known: Mask, random: np.random.Generator) -> list[Integers]:
    """Some heats with several results: for each size, their samples' rows as (heats, size)."""
    rows = random.permutation(np.flatnonzero(known))
    heat = shuffled(heats[rows], random)
    each = np.split(rows[np.argsort(heat, kind="stable")], np.cumsum(np.bincount(heat))[:-1])
    each = [own[:_MOST_OF_A_HEAT] for own in each if len(own) > 1]
    each = each[: np.searchsorted(np.cumsum(list(map(len, each))), _MOST_SAMPLES) + 1]
    sizes = sorted(set(map(len, each)))
    return [np.array([own for own in each if len(own) == size]) for size in sizes]


class _Heats:
    """One property's errors in local scales, with a list entry for each size of heat."""

    def __init__(
        self, kinship: Kinship, table: Table, unseen: Unseen, at: int, groups: list[Integers]
    ) -> None:
        local, doubt = unseen.local[:, at], unseen.doubt[:, at]
        self._errors = [(unseen.errors[:, at] / local)[rows] for rows in groups]
        self._doubts = [(np.sqrt(doubt) / local)[rows] for rows in groups]
        self._distances = [
            kinship.distances(kinship.apart(table.x[rows], table.x[rows]))[..., at]
            for rows in groups
        ]

    def likeliest(self) -> tuple[Floats, float]:
        """`Kinship.parts` and `reach`."""
        distances = np.concatenate([each.ravel() for each in self._distances])
        best = self._fit(0.0, 1.0)
        if distances.any():
            usual = float(distances[distances > 0].mean())
            fits = [self._fit(share, usual * reach) for share in _NEAR_SHARES for reach in _REACHES]
            if (near := max(fits, key=lambda fit: fit[0]))[0] > best[0] + _NEAR_GAIN:
                best = near
        return best[1], max(best[2], 1e-6)

    def _fit(self, near: float, reach: float) -> tuple[float, Floats, float]:
        """With the own part's likeliest share. `near` is that part's share of the rest."""
        strengths, along = [], []
        for errors, distances in zip(self._errors, self._distances, strict=True):
            values, vectors = np.linalg.eigh(1 - near + near * nearness(distances, reach))
            strengths.append(values.clip(0).ravel())
            along.append((errors.clip(-_WILD, _WILD)[:, None] @ vectors).ravel())
        own = _OWN_SHARES[:, None]
        variances = own + (1 - own) * np.concatenate(strengths)
        totals = np.maximum((np.concatenate(along) ** 2 / variances).mean(axis=1), 1e-4)
        likelihood = -np.log(variances * totals[:, None]).sum(axis=1) / 2
        share = _OWN_SHARES[best := likelihood.argmax()]
        parts = np.array([(1 - share) * (1 - near), (1 - share) * near, share])
        return float(likelihood[best]), totals[best] * parts, reach

    def each_from_the_others(self, parts: Floats, reach: float) -> tuple[Floats, Floats, float]:
        """Each sample's error in the scale that the heat's others give it, that scale as a share
        of the plain one, and `Kinship.least`. It is `OwnResults.applied`, for all at once."""
        residuals, sizes, variances = [], [], []
        for errors, distances, doubts in zip(
            self._errors, self._distances, self._doubts, strict=True
        ):
            count = errors.shape[1]
            covariance = parts[0] + parts[1] * nearness(distances, reach) + parts[2] * np.eye(count)
            inverse = np.linalg.inv(covariance + np.pi / 2 * doubts[..., None] * doubts[:, None])
            weights = (inverse @ errors[..., None])[..., 0]
            precision = inverse.diagonal(axis1=1, axis2=2)
            surprise = (weights * errors).sum(axis=1, keepdims=True) - weights**2 / precision
            scale = np.sqrt(unusual(surprise, np.array(count - 1)) / precision)
            residuals.append((weights / precision / scale).ravel())
            sizes.append((scale / np.hypot(1, doubts)).ravel())
            variances.append(1 / precision.ravel())
        least = float(np.quantile(np.concatenate(variances), _SUREST))
        return np.concatenate(residuals), np.concatenate(sizes), least
