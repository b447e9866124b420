"""Which headers name something that the lab measured on the specimen."""

import re

from platctl.plant.names import split_unit

_TEST_WORDS = re.compile(
    r"yield|proof.?(stress|strength)|tensile|elongation|hardness|charpy|toughness|necking"
    r"|strength|impact.?(energy|value|work)|reduction.?(in|of).?area|area.?reduction"
    r"|streckgrenze|dehngrenze|festigkeit|dehnung|einschn(ü|ue)rung|h(ä|ae)rte(?!temp|zeit|ofen|n)"
    r"|kerbschlag|屈服|屈强|抗拉|伸长|延伸率|硬度|冲击|断面收缩"
)
_TEST_SYMBOL = re.compile(
    r"(r_?eh|r_?el|rm|rp|rt0|uts|ys|roa|hb[ws]?|hv|hr[bc]|kv|ku|kcv|kcu|cvn|agt?|a5|a50|a80)"
    r"(\d[\d.,]*|[ _(\[/].*|\d[\d.,]*[ _(\[/].*)?"
)
_TEST_SETTING = re.compile(r"temp|speed|direction|温度")


def looks_like_test_result(name: str) -> bool:
    """Whether a column seems to hold what the lab measured, which must not predict itself."""
    folded = name.strip().casefold()
    if _TEST_SETTING.search(folded):
        return False
    return bool(
        _TEST_WORDS.search(folded)
        or _TEST_SYMBOL.fullmatch(folded)
        or split_unit(name)[0] in ("A", "Z")
    )
