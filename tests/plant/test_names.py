import pytest

from platctl.plant.names import element_columns, element_of
from platctl.plant.results import result_name


@pytest.mark.parametrize(
    ("header", "symbol"),
    [
        *[("C", "C"), ("Mn (%)", "Mn"), ("Sulfur_content", "S"), ("PCT_SI", "Si"), ("Co", "Co")],
        *[("N_PPM", "N"), ("AlT", "Al"), ("Acid_soluble_Al_content", "Al"), ("c [wt%]", "C")],
        *[(other, None) for other in ("CO", "Ceq", "CE", "Pcm", "Temperature", "Nb + Ta", "b")],
        *[(other, None) for other in ("Width", "W (mm)", "lead_time", "Gas 1", "V (V)", "N2")],
    ],
)
def test_element_of(header, symbol):
    assert element_of(header) == symbol


def test_two_columns_for_one_element_stay_distinct():
    headers = ["Total_Al_content", "Acid_soluble_Al_content", "Carbon", "C", "Sulfur_content"]
    names = [name for _, name in element_columns(headers).values()]
    assert names == ["Al", "Acid_soluble_Al_content", "Carbon", "C", "S"]


def test_small_letters_are_elements_among_other_small_symbols():
    assert element_columns(["c", "mn", "si", "co"])["c"] == ("C", "C")
    assert element_columns(["a", "b", "c"]) == {}


def test_test_results_are_told_from_process_words():
    results = ["yield-strength", "0.2% Proof Stress (MPa)", "ReH", "Reduction in Area (%)", "KV2"]
    results += ["HV10", "Zugfestigkeit", "Härte", "实验屈服值", "Rp0.2", "elongation", "A (%)"]
    process = ["roughing_reduction", "test_temp", "charpy_temp", "粗轧压下率", "a", "rpm", "Width"]
    assert [name for name in results + process if result_name(name)] == results
