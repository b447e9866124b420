"""A window's screen, its card, and its edges in the profiler."""

import base64
import re
from pathlib import Path

import pytest
from selenium.webdriver import ActionChains, Keys

import platctl as api
from fixtures.pages import table_at, text_at

PAPERS = {"A4": (8.27, 11.69), "Letter": (8.5, 11)}


def test_the_screen_has_the_librarys_window_and_stores_nothing(aims_plant, serve):
    found = api.window(aims_plant, grade="A", vary="V=:0.125", confidence=0.8)
    client, before = serve(aims_plant).client, len(api.list_runs(aims_plant))
    asked = "/practice/window?grade=A&vary=V&from=&to=0,125&vary=&confidence=80"
    (row,) = table_at(client, asked, "window")
    assert [float(row[name]) for name in ("low", "chance")] == [*found.rows["low", "chance"].row(0)]
    assert "Find the widest" in text_at(client, "/practice/window")
    assert "best chance in reach" in text_at(client, f"{asked}&require=Rm>=800", 422)
    assert "How past heats fared" in text_at(client, asked.replace("?", "/card.html?"))
    assert len(api.list_runs(aims_plant)) == before
    assert "Lowest Aim Highest Worst chance" in text_at(client, f"/runs/{found.receipt.run_ids[0]}")


def test_edges_move_by_pointer_and_keys_and_lead_to_a_card_of_one_page(aims_plant, screen):
    page = screen(aims_plant).open("/profiler?grade=A&show=V&show=C")

    def edge():
        return page.one("[aria-label='Lowest V of the window']")

    def lowest():
        return float(edge().get_attribute("aria-valuenow"))

    page.press("Window")
    page.sees("and not 90%", "#window")
    page.press("Find the widest")
    widest = page.sees("90% throughout", "#window") and lowest()
    ActionChains(page.driver).drag_and_drop_by_offset(edge(), -40, 0).perform()
    dragged = page.sees("and not 90%", "#window") and lowest()
    edge().send_keys(Keys.ARROW_RIGHT)
    stepped = lowest()
    assert dragged < stepped < widest
    page.until(lambda: f"window.V={stepped}%3A" in page.address)
    assert "set." not in page.address
    page.open(page.address).sees("and not 90%", "#window").audit()
    assert lowest() == pytest.approx(stepped)

    card = page.server.client.get(page.one("#window-card[href]").get_attribute("href")).text
    assert f"is {page.text('#window-worst')} at worst" in card and "Not fit for use" in card
    Path("card.html").write_text(card, "utf-8")
    page.driver.get(Path("card.html").resolve().as_uri())
    for width, height in PAPERS.values():
        paper = {"paperWidth": width, "paperHeight": height}
        printed = base64.b64decode(page.driver.execute_cdp_cmd("Page.printToPDF", paper)["data"])
        assert len(re.findall(rb"/Type /Page\b", printed)) == 1
