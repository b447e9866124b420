import json
import os
import shutil

import pytest
from selenium import webdriver

from hostile_plant import hostile_plant, load
from plants import made_once
from platctl.api.influence import influence
from platctl.api.stores import open_store
from platctl.api.training import train
from servers import program

OFFLINE = (
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update", "--window-size=1280,900"),
)


@pytest.fixture
def hostile(tmp_path_factory, tmp_path):
    """./plant.db: `hostile_plant()` with a rough model, and its observed ranking."""

    def make(folder):
        store = load(hostile_plant(), folder, "--property", "<b>$y$</b>=y", "--time", "day")
        model = train(store, settings={"steps": 60}, name="</title><i>").model
        influence(store, model, "observed")

    shutil.copytree(made_once(tmp_path_factory, "hostile", make), tmp_path, dirs_exist_ok=True)
    return open_store(tmp_path / "plant.db")


@pytest.fixture
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    for flag in OFFLINE + ("--no-sandbox",) * as_root:
        options.add_argument(flag)
    options.set_capability("goog:loggingPrefs", {"browser": "ALL", "performance": "ALL"})
    with webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver"))) as driver:
        yield driver


@pytest.fixture
def requested(browser):
    """Gives the addresses that the page has asked for."""

    def addresses():
        events = [
            json.loads(entry["message"])["message"] for entry in browser.get_log("performance")
        ]
        sent = [
            event["params"] for event in events if event["method"] == "Network.requestWillBeSent"
        ]
        return [s["request"]["url"] for s in sent if s["documentURL"] == browser.current_url]

    return addresses
