from platctl.plant.text import number
from platctl.report.labels import short


def test_numbers_keep_three_digits_and_their_whole_part():
    values = 12345.6, 8.2, -0.01234, 0.0, 3.14e-5, None
    assert list(map(number, values)) == ["12346", "8.20", "−0.0123", "0", "3.1e−05", "–"]


def test_a_shortened_name_keeps_both_ends():
    assert short("temperature of the furnace in zone 12", 20) == "temperatu…n zone 12"
    assert short("精轧开轧温度" * 5, 12) == "精轧…温度"
    assert short("a\x00b\u202ec") == "a b c"
