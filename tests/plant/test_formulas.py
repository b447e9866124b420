import builtins
import math

import numpy as np
import pytest

from platctl.errors import UsageError
from platctl.plant.formula_reader import parse_constraint, parse_formula

pytestmark = pytest.mark.filterwarnings("error")

STEEL = {"C": 0.18, "Si": 0.3, "Mn": 1.2, "Cr": 0.2, "Mo": 0.1, "V": 0.05, "Ni": 0.4, "Cu": 0.2}
STEEL |= {"B": 0.002, "S": 0.004, "Ti": 0.02, "N": 0.005}
MILL = {"Finish temp (°C)": 850, "Finish": 7, "speed (m/s)": 4, "终轧温度": 820, "温度差": 160}
MILL |= {"2nd pass": 12, "Nb+V": 0.07, "Ti-N": 0.5, "v": 9, "Pcm": 0.7}
HEAT = STEEL | MILL
OWN = {"Mn_to_S": "Mn / S", "twice": "2 * mn_to_s", "a": "b + 1", "b": "A - 1"}


def value(text, values=HEAT, known=HEAT):
    return parse_formula(text, OWN, known).value(values)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("CEV", 0.18 + 0.2 + 0.07 + 0.04),
        ("pcm", 0.18 + 0.01 + 0.08 + 0.4 / 60 + 0.1 / 15 + 0.005 + 0.01),
        ("CET", 0.18 + 0.13 + 0.02 + 0.01),
        ("'Pcm'", 0.7),
        ("twice", 600),
        ("10 - Finish - 2", 1),
        ("84 / Finish / 2 * 3", 18),
        ("-Finish^2", -49),
        ("Finish^2^-1", math.sqrt(7)),
        ("（Finish＋1）×2 − Finish²", -33),
        ("[%C] + 1e-2 + .5", 0.69),
        ("max(0, Ti - 3.42*N, 0.001) + min(C,Mn)", 0.1829),
        ("sqrt(abs(-9)) + ln(exp(Finish)) + log10(100)", 12),
        ("finish temp (°C) - Finish", 843),
        ("2nd pass / speed (m/s)", 3),
        ("终轧温度-温度差/2", 740),
        ("'Nb+V' + \"Ti-N\"", 0.57),
        ("Ti-N", 0.015),
        ("v + V", 9.05),
    ],
)
def test_values(text, expected):
    assert value(text) == pytest.approx(expected)


def test_a_formula_names_the_parameters_behind_other_formulas():
    assert parse_formula("twice + C", OWN, HEAT).names == ("Mn", "S", "C")
    assert parse_formula("CEV", {"CEV": "C + Mn/6"}, HEAT).value(HEAT) == pytest.approx(0.38)


def test_a_missing_element_counts_as_none_only_in_a_built_in_formula():
    heats = {"C": [0.1, 0.1, np.nan], "Mn": 1.2, "Cr": [0.5, np.nan, 0.5]}
    np.testing.assert_allclose(value("CEV", heats), [0.4, 0.3, np.nan])
    np.testing.assert_allclose(value("C + Cr", heats), [0.6, np.nan, np.nan])
    assert np.isnan(value("C + Mo", heats)).all()


def test_a_speed_v_is_not_taken_for_vanadium():
    formula = parse_formula("CEV", {}, ["C", "Mn", "v"])
    assert formula.left_out == ("Cr", "Mo", "V", "Ni", "Cu")
    assert formula.value({"C": 0.1, "Mn": 1.2, "v": 9}) == pytest.approx(0.3)


def test_without_carbon_a_built_in_name_is_the_record_or_is_refused():
    assert value("CEV", {"CEV": 0.4}, ["CEV", "Mn"]) == 0.4
    with pytest.raises(UsageError, match="CET needs C"):
        value("CET", known=["CEV", "Mn"])


def test_a_ratio_without_any_sulfur_meets_a_minimum_and_no_maximum():
    heats = {"Mn": np.array([1.2, 1.2, 0, np.nan]), "S": np.array([0.04, 0, 0, 0.01])}
    least, most = (parse_constraint(f"Mn/S {sign} 20", {}, HEAT) for sign in (">=", "<="))
    assert least.room(heats).tolist() == [10, np.inf, -np.inf, -np.inf]
    assert most.room(heats).tolist() == [-10, -np.inf, -np.inf, -np.inf]


@pytest.mark.parametrize(
    ("text", "room"),
    [
        ("Mn >= 2.5*C", 0.75),
        ("CEV ≤ 0.43 %", -0.06),
        ("CEV <= 0.49", 0),
        ("0.1 < C < 0.2", 0.02),
        ("900 >= 终轧温度 >= 830", -10),
    ],
)
def test_the_room_inside_a_constraint(text, room):
    assert parse_constraint(text, OWN, HEAT).room(HEAT) == room


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Finish temp (°C) <= 900 C", "sign is missing before C.*without units"),
        ("Finish >= 30s", "sign is missing before s"),
        ("CEV <= 0,43", "0,43 is unclear"),
        ("Finish <= 1,100", "1,100 is unclear"),
        ("Mnn >= 1", "no numeric parameter or formula Mnn. Did you mean Mn"),
        ("Nb+V <= 0.1", "in quotes: 'Nb\\+V'"),
        ("C / (1 - 1) <= 1", "divides by zero"),
        ("C <= 10^400", "too large"),
        ("C <= sqrt(-1)", "undefined"),
        ("log(C) <= 1", "ln, log10"),
        ("max(C) <= 1", "needs two values"),
        ("sqrt(C, Mn) <= 1", "comma"),
        ("(C + Mn <= 1", "never closed"),
        ("C + Mn) <= 1", "never opened"),
        ("C + <= 1", "missing before <="),
        ("", "missing at the end"),
        ("a <= 1", "a → b → a"),
        ("C = 0.2", "Give a band"),
        ("C", "not one limit"),
        ("0.1 <= C >= 0.2", "not one limit"),
        ("0.2 <= C <= 0.1", "Swap them"),
        ("1 <= 2", "names no parameter"),
        ("(" * 400 + "C" + ")" * 400, "nested"),
    ],
)
def test_a_faulty_constraint_says_where_and_why(text, message):
    with pytest.raises(UsageError, match=f"^`constraints=.*{message}") as raised:
        parse_constraint(text, OWN, HEAT)
    assert raised.value.argument == "constraints"


def test_no_text_is_run_as_code(monkeypatch):
    for text in ("print('C')", "C.real", "C if Mn else S", "C; Mn", "lambda: C"):
        with pytest.raises(UsageError):
            value(text)
    with monkeypatch.context() as patch:
        for name in ("eval", "exec", "compile"):
            patch.delattr(builtins, name)
        found = value("Mn_to_S + sqrt(Finish + 2)")
    assert found == pytest.approx(303)
