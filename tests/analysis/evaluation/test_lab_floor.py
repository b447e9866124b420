"""The words on the lab floor."""

import polars as pl

from platctl.analysis.evaluation.accuracy_verdicts import lab_floor_text


def test_the_floor_is_rough_if_any_property_has_it_from_few_sets():
    def text(floors, sets):
        return lab_floor_text(pl.DataFrame({"replicate_mae": floors, "replicates": sets}))

    assert "99 to 400 sets" in text([9.0, 1.0], [400, 99]) and "rough" in text(
        [9.0, 1.0], [400, 99]
    )
    assert "rough" not in text([9.0, None], [100, 3])
    assert text([None], [3]) == ""
