"""A later flat file must neither count tests twice nor change what a column means."""

import pytest

from platctl.errors import PlatctlError, UsageError

JANUARY = "heat,C,Rm\nH1,0.5,900\nH2,0.6,950\nH3,0.7,990\n"


def test_a_new_period_loads_though_it_shares_a_heat(plant):
    plant.file(JANUARY, "january.csv")
    plant.file("heat,C,Rm\nH3,0.7,995\nH4,0.4,800\n", "february.csv")
    assert plant.column("Rm") == [900, 950, 990, 995, 800]


def test_results_for_the_heats_of_a_chemistry_file_point_to_a_mapping(plant):
    plant.file("heat,C\nH1,0.5\nH2,0.6\n", "chemistry.csv")
    results = "heat,sample,Rm\nH1,a,900\nH2,a,950\n"
    with pytest.raises(PlatctlError, match=r"chemistry\.csv loaded.*draft_mapping"):
        plant.file(results, "results.csv")
    assert plant.file(results, "results.csv", append=True).counts.values_new == 2


@pytest.mark.parametrize("ignore", [[], ["heat"]])
def test_an_export_with_another_column_and_name_is_not_counted_twice(plant, ignore):
    plant.file(JANUARY, "lab.csv", ignore=ignore)
    wider = "heat,C,Rm,HB\nH3,0.7,990,300\nH1,0.5,900,270\nH2,0.6,950,280\n"
    with pytest.raises(PlatctlError, match=r"replace=True` .* `append=True`"):
        plant.file(wider, "lab-v2.csv", ignore=ignore)
    plant.file(wider, "lab-v2.csv", ignore=ignore, replace=True)
    assert (plant.column("Rm"), plant.count("sample")) == ([990, 900, 950], 3)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"heat": "melt"}, "ts was loaded as Rm"),
        ({"properties": ["Rm=ts"], "reading": {"units": ["ts=ksi"]}}, "melt was loaded as heat"),
        ({"heat": "melt", "properties": ["Rm=ts"]}, "ts was in ksi"),
    ],
)
def test_a_forgotten_option_stops_the_next_file(plant, options, message):
    roles = {"heat": "melt", "properties": ["Rm=ts"]}
    plant.file("melt,ts\nH1,130\n", "a.csv", {"units": ["ts=ksi"]}, **roles)
    with pytest.raises(UsageError, match=message):
        plant.file("melt,ts\nH2,900\n", "b.csv", **options)
    plant.file(None, "b.csv", {"units": ["ts=MPa"]}, **roles)
    assert plant.column("Rm") == pytest.approx([896.318, 900], abs=1e-3)


LAB = '[[source]]\nname = "lab"\npath = "*.csv"\nheat = "heat"\nproperties.Rm = "Rm"\n'


def test_a_mapping_does_not_double_the_flat_file_that_it_follows(plant):
    plant.file(JANUARY)
    with pytest.raises(PlatctlError, match=r"lab\.csv loaded.*replace=True"):
        plant.mapping(LAB)
    plant.mapping(replace=True)
    assert (plant.column("Rm"), plant.count("sample")) == ([900, 950, 990], 3)


def test_exports_that_overlap_in_a_glob_count_once(plant):
    first = "heat,Rm\nH1,900\nH1,900\n"
    report = plant.mapping(LAB, {"1.csv": first, "2.csv": first + "H2,950\n"})
    assert (plant.column("Rm"), report.counts.values_skipped) == ([900, 900, 950], 2)
