import polars as pl
import pytest

from platctl.analysis.evaluation.accuracy_verdicts import Trust, judge
from platctl.analysis.plant_words import PlantWords
from platctl.datasets.table import Variable

RM = Variable("Rm", "lab", "MPa", 800, 1200, 1000)
SOUND = {
    **{"property": "Rm", "heats": 200, "mae": 10.0, "ridge_mae": 12.0, "grade_mean_mae": 40.0},
    **{"gain_low": 25.0, "samples": 400, "r2": 0.9, "coverage": 0.88},
}


def judged(inner=None, verification=None):
    splits = {"training": {}, "cross_validation": inner, "verification": verification}
    rows = [SOUND | {"split": split} | (change or {}) for split, change in splits.items()]
    return judge(RM, pl.DataFrame(rows), PlantWords(graded=True))


@pytest.mark.parametrize(
    ("inner", "verification", "trust", "reason"),
    [
        ({}, {}, Trust.USABLE, "75% less error than the grade mean"),
        ({"gain_low": -0.1}, {}, Trust.NONE, "No better than the mean"),
        ({"gain_low": None}, {}, Trust.NONE, "No better than the mean"),
        ({}, {"grade_mean_mae": 9.0}, Trust.CARE, "but not in verification"),
        ({}, {"grade_mean_mae": 10.5}, Trust.CARE, "Only 5% less error"),
        ({}, {"r2": 0.2}, Trust.CARE, "only 20% of the variance"),
        ({}, {"ridge_mae": 8.0}, Trust.CARE, "Ridge regression errs less (8.00)"),
        ({}, {"coverage": 0.8}, Trust.CARE, "too narrow: it held 80%"),
        ({}, {"coverage": 0.8, "heats": 10}, Trust.USABLE, "75% less"),
        ({}, {"mae": 6.0, "heats": 10}, Trust.CARE, "cross-validation gives an error of 10.0"),
        ({"mae": 8.0}, {"mae": 30.0, "heats": 2}, Trust.USABLE, "80% less"),
    ],
)
def test_each_weakness_lowers_the_verdict(inner, verification, trust, reason):
    found = judged(inner, verification)
    assert found.trust == trust
    assert reason in " ".join(found.reasons)
