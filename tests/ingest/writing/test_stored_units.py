"""A stored value never gets a unit that nobody gave it."""

import pytest

from platctl.api.loads import undo_load
from platctl.errors import PlatctlError

BARE = "heat,Feed\nH1,2\nH2,3\n"
LATER = "heat,Feed\nH3,120\nH4,180\n"
MAPPING = '[[source]]\nname = "m"\npath = "m.csv"\nheat = "heat"\nparameters.Feed = '


def feeds(plant):
    return plant.rows("SELECT value, unit FROM plant_values ORDER BY heat")


@pytest.mark.parametrize(
    ("later", "reading"),
    [(LATER.replace("Feed", "Feed\n,m/min"), {}), (LATER, {"units": ("Feed=m/min",)})],
    ids=["row of units", "option"],
)
def test_a_later_file_s_unit_is_not_given_to_earlier_values(plant, later, reading):
    plant.file(BARE)
    with pytest.raises(PlatctlError, match=r"stored Feed has no unit.*stored_units=.Feed="):
        plant.file(later, "later.csv", reading)
    assert feeds(plant) == [(2, None), (3, None)]
    load = plant.file(None, "later.csv", reading, stored_units={"Feed": "m/s"})
    assert feeds(plant) == [(2, "m/s"), (3, "m/s")] * 2
    undo_load(plant.store, load.id)
    assert feeds(plant) == [(2, None), (3, None)]


def test_an_earlier_file_s_unit_is_not_given_to_later_values(plant):
    plant.file(BARE, reading={"units": ("Feed=m/s",)})
    with pytest.raises(PlatctlError, match=r"stored Feed is in m/s\. Give `units=.Feed=m/s"):
        plant.file(LATER, "later.csv")
    plant.file(None, "later.csv", {"units": ("Feed=m/min",)})
    assert feeds(plant) == [(2, "m/s"), (3, "m/s")] * 2


def test_a_file_read_again_gives_its_unit_to_its_own_values_alone(plant):
    plant.file(BARE)
    plant.file(None, reading={"units": ("Feed=m/s",)})
    plant.file(LATER, "later.csv", {"units": ("Feed=m/s",)})
    plant.file(None, "later.csv", {"units": ("Feed=m/min",)})
    assert feeds(plant) == [(2, "m/s"), (3, "m/s")] * 2


def test_a_mapping_s_new_unit_is_not_given_to_purged_heats(plant, platctl):
    plant.mapping(MAPPING + '"Feed"', {"m.csv": "heat,Feed\nH1,1000\nH2,2\n"})
    with pytest.raises(PlatctlError, match="1 of its values are not in this load"):
        plant.mapping(MAPPING + '{ column = "Feed", unit = "m" }', {"m.csv": "heat,Feed\nH2,2\n"})
    ingest = ("--db", plant.location, "ingest", "--stored-unit")
    assert "Did you mean Feed?" in platctl(*ingest, "Fed=mm", status=1).err
    platctl(*ingest, "Feed=mm")
    assert feeds(plant) == [(1000, "mm"), (2000, "mm")]
    assert "cannot change" in platctl(*ingest, "Feed=m", status=1).err


def test_purged_values_do_not_get_a_unit_of_another_kind(plant):
    feed = '{{ column = "Feed", unit = "{}" }}'.format
    plant.mapping(MAPPING + feed("t"), {"m.csv": BARE})
    with pytest.raises(PlatctlError, match=r"stored Feed is in t.*another name"):
        plant.mapping(MAPPING + feed("m"), {"m.csv": LATER})
    assert feeds(plant) == [(2, "t"), (3, "t")]


def test_an_undo_brings_back_no_value_under_a_later_unit(plant):
    plant.mapping(MAPPING + '"Feed"', {"m.csv": BARE})
    blanked = plant.mapping(files={"m.csv": BARE.replace("3", "")})
    plant.mapping(MAPPING + '{ column = "Feed", unit = "m" }')
    with pytest.raises(PlatctlError, match="Undo those first, newest first: 3"):
        undo_load(plant.store, blanked.id)
