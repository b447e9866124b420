"""Influences, accuracy and the trail, in Chromium."""

from urllib.parse import urlencode

import pytest
from selenium.webdriver import ActionChains

import platctl
from fixtures.hostile_plant import BAD_HEAT, SCRIPT

Y = "<b>$y$</b>"
FURTHEST = """const points = [...document.querySelectorAll("#misses .point")];
const top = (point) => point.getBoundingClientRect().top;
const found = points.reduce((one, other) => (top(one) <= top(other) ? one : other));
found.scrollIntoView({block: "center"});
return found;"""


def test_a_far_point_leads_to_its_sample_which_can_be_excluded(hostile, screen):
    screen = screen(hostile).open(f"/accuracy?{urlencode({'property': Y})}")
    screen.audit()
    assert len(screen.all("#parity .point")) == 70
    ActionChains(screen.driver).move_to_element(screen.driver.execute_script(FURTHEST)).perform()
    assert f"heat {BAD_HEAT}" in screen.one("#misses .hovertext").get_attribute("textContent")
    ActionChains(screen.driver).click().perform()
    screen.sees(f"of heat {BAD_HEAT}", "h1").sees("Predicted without its heat")
    screen.audit()

    screen.press("Exclude")
    screen.expect_refusal()
    screen.press("Confirm")
    screen.sees("The reason is missing", "dialog")
    screen.type("[name=reason]", "<i>mixed up\n")
    screen.sees("<i>mixed up (owner)")
    assert platctl.list_exclusions(hostile)["heat", "property"].rows() == [(BAD_HEAT, Y)]

    screen.open("/accuracy").press("Take back", "#table-exclusions")
    screen.type("[name=reason]", "it was right\n")
    screen.sees("counts again")
    assert platctl.list_exclusions(hostile).is_empty()


def test_a_bar_leads_to_charts_that_show_names_as_text(hostile, screen):
    screen = screen(hostile).open("/influences")
    screen.audit()
    screen.press(Y, ".tabs")
    screen.sees(f"What decides {Y}").audit()
    next(bar for bar in screen.all(".bars a") if SCRIPT in bar.text).click()
    screen.sees("What the lab measured").audit()

    def labels(selector):
        return {each.get_attribute("textContent") for each in screen.all(f"#measured {selector}")}

    assert labels(".xtitle, #measured .ytitle") == {SCRIPT, Y}
    assert labels(".xtick") == {"<b>oil", "=1+1", "_air"}
    assert labels(".legendtext") == {"<i>A", "$B$"}

    scale = "return [...document.querySelectorAll('.plot')].map((p) => p.layout.yaxis.range)"
    curve, cloud = screen.driver.execute_script(scale)
    assert curve == pytest.approx(cloud, rel=0.05)

    area = screen.one("#measured .nsewdrag")
    screen.driver.execute_script("arguments[0].scrollIntoView({block: 'center'})", area)
    ActionChains(screen.driver).drag_and_drop_by_offset(area, 90, 60).perform()
    screen.press("Zoom out", "#measured")
    screen.until(lambda: len(labels(".xtick")) == 3)

    screen.press("70 samples")
    screen.sees("The samples behind model 1").audit()
    screen.open("/runs").audit()
    screen.press("Influences by swing")
    screen.sees("Stored answer 1").audit()
