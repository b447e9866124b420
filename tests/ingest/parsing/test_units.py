"""A column's unit is understood or asked for, and never taken for the catalogue's."""

import pytest

from platctl.errors import PlatctlError
from platctl.plant.names import element_columns


def one_value(header, cell):
    return f"heat;{header}\nK7;{cell}\n"


def named(name, header):
    return {"properties" if name in ("Rm", "Rp", "A", "HB") else "parameters": [f"{name}={header}"]}


@pytest.mark.parametrize(
    ("name", "unit", "cell", "stored"),
    [
        ("Rp", "PSI", 60_000, 413.685),
        ("Rm", "МПа", 700, 700),
        ("bed_time", "Hours", 0.5, 30),
        ("bed_time", "in Stunden", 2, 120),
        ("rolling_time", "SEC", 90, 1.5),
        ("casting_speed", "IPM", 40, 1.016),
        ("pass_2_speed", "feet per minute", 100, 30.48),
        ("mould_oscillation", "rpm", 160, 160),
        ("mould_oscillation", "U/min", 160, 160),
        ("mould_oscillation", "Hz", 2, 120),
    ],
)
@pytest.mark.parametrize("option", [True, False])
def test_a_unit_in_the_plants_spelling(plant, name, unit, cell, stored, option):
    header = f"{name} ({unit})"
    plant.file(one_value(header, cell), **named(name, header) if option else {})
    assert plant.column(name) == pytest.approx([stored], rel=1e-5)


@pytest.mark.parametrize(
    ("name", "header", "cell", "stored"),
    [
        ("reheating_time", "SOAK_HRS", 3, 180),
        ("reheating_time", "Liegezeit in h", 3, 180),
        ("reheating_time", "soak (avg, hrs)", 3, 180),
        ("casting_speed", "SPEED_MM_S", 20, 1.2),
        ("furnace_temp", "TEMP_F", 2012, 1100),
        ("furnace_temp", "Zone F", 1100, 1100),
        ("furnace_temp", "T (zone 2)", 1100, 1100),
        ("pass_1_gap", "gap_in", 40, 40),
        ("Rm", "Strength (transverse)", 700, 700),
        ("Rm", "Strength (UTS)", 700, 700),
        ("A", "Elongation (50 mm)", 25, 25),
        ("C", "Carbon (C)", 0.4, 0.4),
    ],
)
def test_a_unit_is_told_from_a_remark(plant, name, header, cell, stored):
    plant.file(one_value(header, cell), **named(name, header))
    assert plant.column(name) == pytest.approx([stored])


@pytest.mark.parametrize(
    ("name", "header"),
    [
        ("HB", "HB (HRb)"),
        ("HB", "Hardness HRC"),
        ("Rm", "Rm (tsi)"),
        ("bed_time", "Tid (timmar)"),
        ("casting_speed", "v [vph] strand 1"),
        ("pass_1_force", "Load (tons)"),
    ],
)
def test_an_unknown_unit_is_asked_for(plant, name, header):
    with pytest.raises(PlatctlError, match=r"cannot be converted to .* `units="):
        plant.file(one_value(header, 30), **named(name, header))
    role = "properties" if "properties" in named(name, header) else "parameters"
    source = f"[[source]]\nname='a'\npath='lab.csv'\nheat='heat'\n{role}.{name}='{header}'"
    with pytest.raises(PlatctlError, match="cannot be converted"):
        plant.mapping(source)
    assert plant.count("load") == 0


def test_another_hardness_scale_keeps_its_own_name(plant):
    plant.file(one_value("HB (HRc)", 30))
    assert (plant.column("HB"), plant.column("HB (HRc)")) == ([], [30])


@pytest.mark.parametrize("unit", ["mt", "MT", "ton", "tons"])
def test_which_ton_is_asked(plant, unit):
    plant.file("heat,scrap\nK1,80\n", reading={"units": ["scrap=t"]})
    with pytest.raises(PlatctlError, match="several meanings"):
        plant.file("heat,scrap\nK2,90\n", "b.csv", reading={"units": [f"scrap={unit}"]})
    plant.file(None, "b.csv", reading={"units": ["scrap=short_ton"]})
    assert plant.column("scrap") == pytest.approx([80, 81.6466], rel=1e-5)


@pytest.mark.parametrize(
    ("headers", "symbols"),
    [
        (["SI_MEASURED_PCT", "Phosphorous %", "CarbonPct", "chem_cr"], ["Si", "P", "C", "Cr"]),
        (["C_ACT", "MN_ACT", "SI_ACT"], ["C", "Mn", "Si"]),
        (["Soufre (%)", "Углерод, %"], ["S", "C"]),
        (["n_actual", "V_ACT", "Mn", "Si", "C_aim_pct", "lead_time_pct"], ["Mn", "Si"]),
    ],
)
def test_elements_under_a_systems_names(headers, symbols):
    assert [name for _, name in element_columns(headers).values()] == symbols
