import numpy as np
import pytest

from platctl.errors import PlatctlError
from platctl.ingest.plans.specs_file import read_specs_file, specs_text
from platctl.plant.quantities import Quantity, Step
from platctl.plant.specs import Specs
from platctl.plant.steel_limits import Steels, limits_for

NUMBERS = "t", "成品厚度", "Width (mm)", "Nb+V", "Soak and hold", "</script>"
PARAMETERS = [Quantity(name, Step.OTHER, None, -50, 500) for name in NUMBERS]
PARAMETERS.append(Quantity("direction", Step.OTHER, is_text=True))
PROPERTIES = [Quantity("Rp", Step.LAB)]


def read(text):
    return read_specs_file(text.encode(), "specs.toml", PARAMETERS, PROPERTIES, Specs())


def specs(*bands):
    """Each is a minimum and a `where`, or the rest of its entry."""
    rows = (
        f"{{ min = {low}, {band[1:]} }}"
        if band[:1] == ":"
        else f'{{ min = {low}, where = "{band}" }}'
        for low, band in bands
    )
    return read(f"grades.G.properties.Rp = [{', '.join(rows).replace(',  }', ' }')}]")


def limits(of, rows, dimensions=None, **values):
    return limits_for(of, "property", Steels(["G"] * rows, "none", dimensions, values))["Rp"]


def test_each_end_belongs_to_one_band():
    table = specs((355, "t <= 16"), (345, "16 < t < 40"), (335, "63 > t >= 40"), (300, ":"))
    t = [0, 16, 16 + 4e-15, 16.001, 39.999, 40, 63]
    found = limits(table, len(t), t=t)
    assert found.ends[:, 0].tolist() == [355, 355, 355, 345, 345, 335, 300]
    assert found.bands[[1, 3, 5, 6]].tolist() == [
        "t <= 16",
        "16 < t < 40",
        "40 <= t < 63",
        "t >= 63",
    ]
    assert not any(found.doubts)


def test_other_steel_is_named_by_its_own_stretch():
    table = specs((1, "5 <= t < 10"), (2, "20 < t <= 30"), (3, ":"))
    named = ["t < 5", "10 <= t <= 20", "10 <= t <= 20", "t > 30"]
    assert limits(table, 4, t=[0, 10, 15, 31]).bands.tolist() == named


def test_a_blank_or_a_gap_settles_only_what_every_candidate_agrees_on():
    table = specs((355, "t <= 16"), (345, "17 <= t <= 40"))
    for t, doubt, verdicts in (
        (None, "t is not known", [(0, 1), (0, 0), (1, 0)]),
        (16.5, "t is in no band", [(0, 1), (0, 0), (1, 0)]),
        (50, "t is in no band", [(0, 0)] * 3),
    ):
        found = limits(table, 3, t=t)
        assert (found[0].doubt, found[0].band, found[0].limit.low) == (doubt, "", 355)
        assert list(zip(*found.judged(np.array([340, 350, 355])), strict=True)) == verdicts


def test_what_is_known_narrows_the_candidates():
    table = specs(
        (20, ":dimension = 140"),
        (19, ':dimension = 180, where = "direction = L"'),
        (17, "dimension = 180 and direction = 'L-T'"),
    )
    found = limits(table, 5, [140, 180, 180, None, 180], direction=[None, "l ", None, "L-T", "Z"])
    assert found.ends[:, 0].tolist() == [20, 19, 19, 20, 20]
    assert found.doubts[:4].tolist() == ["", "", "direction is not known", "dimension is not known"]
    assert found[4].placing.beyond


def test_names_resolve_as_elsewhere_and_a_written_file_reads_back():
    for typed, band in {
        "T≤16": "t <= 16",
        "16＜成品厚度≤40": "16 < 成品厚度 <= 40",
        "width (MM) > 2": "Width (mm) > 2",
        "width >= 2": "Width (mm) >= 2",
        "'Nb+V' < 0.1": "'Nb+V' < 0.1",
        "'</script>' = 3": "'</script>' = 3",
        "soak and hold > -20 AND Dimension <= 150": "dimension <= 150 and Soak and hold > -20",
        "t > 1 and t <= 2 and dimension = 140": "dimension = 140 and 1 < t <= 2",
    }.items():
        found = specs((1, typed), (2, ":"))
        assert list(map(str, found.grades["G"].properties["Rp"])) == [band, ""]
        assert read(specs_text(found)) == found


def test_a_faulty_band_gives_place_cause_and_remedy():
    for bands, message in {
        ("t <= 16", "16 <= t"): "Rp: the bands .* overlap, at t = 16. .* start the next with <",
        ("t <= 16", ":dimension = 140"): "overlap, at dimension = 140 and t <= 16",
        (":", ":"): "two limits without a band",
        ("t < 5", "40 < t <= 16"): "Rp, band 2: no steel lies in",
        ("16 < t <= 16",): "no steel lies in",
        ("t > 600",): "allowed -50 to 500.* unit",
        (":dimension = -1",): "no steel has dimension = -1",
        ("direktion = L",): "no parameter direktion. Did you mean direction",
        ("rp < 400",): "rp is a lab result",
        ("direction < 3",): "direction holds texts",
        ("t = thin",): "thin is no number",
        ("1 < t > 3",): "signs point different ways",
        ("t <= 16 mm",): "no band. .* without units",
        ("t < 1e999",): "no number",
        ("",): "no band",
        ("__import__('os')",): "no band",
        ("t < 5", ":wher = 1"): "Rp, band 2: unknown key wher. Did you mean where",
    }.items():
        with pytest.raises(PlatctlError, match=message):
            specs(*((1, band) for band in bands))
