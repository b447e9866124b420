import os
import sqlite3
from contextlib import closing

from fixtures.hostile_plant import BAD_HEAT, LONG, SCRIPT

# For each figure: its title, its size on screen, and how many lines and marks it holds.
FIGURES = """return [...document.querySelectorAll('figure')].map(figure => {
    const svg = figure.querySelector('svg'), box = svg.getBoundingClientRect();
    const marks = [...svg.querySelectorAll('g > path, use')].filter(mark => mark.getBBox().width);
    return [figure.querySelector('h3').textContent, box.width, box.height, marks.length];
})"""
# The hover text that the browser finds in the middle of the last mark whose text starts so.
HOVER = """const title = [...document.querySelectorAll('#accuracy svg title')]
    .findLast(title => title.textContent.startsWith(arguments[0]));
title.parentNode.scrollIntoView({block: 'center'});
const box = title.parentNode.getBoundingClientRect();
const found = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
return found.parentNode.querySelector(':scope > title').textContent"""


def contents(store):
    with closing(sqlite3.connect(store.path)) as connection:
        return list(connection.iterdump())


def test_the_page_draws_offline_and_keeps_names_as_text(
    hostile, platctl_process, browser, requested, tmp_path
):
    before = contents(hostile)
    process = platctl_process("report", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    out, err = process.communicate()
    assert process.returncode == 0, err
    assert "report.html" in out
    imported = {line.rpartition("|")[2].strip() for line in err.splitlines()}
    assert "matplotlib" in imported and "torch" not in imported
    (said,) = (line for line in err.splitlines() if not line.startswith("import time"))
    assert said.startswith("Using model 1")
    assert contents(hostile) == before

    address = (tmp_path / "report.html").as_uri()
    browser.get(address)
    assert browser.get_log("browser") == []
    assert [url for url in requested() if not url.startswith("data:")] == [address]

    def texts(selector):
        script = "return [...document.querySelectorAll(arguments[0])].map(e => e.textContent)"
        return [" ".join(text.split()) for text in browser.execute_script(script, selector)]

    figures = {title: rest for title, *rest in browser.execute_script(FIGURES)}
    assert set(figures) >= {
        *("Coverage by process step", "Predicted against measured", "Residuals by grade"),
        *("Residuals over time", "Interval coverage", "Errors during training"),
        "Swing: what moves <b>$y$</b>",
    }
    assert any(title.startswith("<b>$y$</b> against $x$, ") for title in figures)
    assert all(
        width > 600 and height > 100 and marks > 8 for width, height, marks in figures.values()
    )
    assert browser.execute_script("return document.body.scrollWidth <= innerWidth")

    assert texts("script, img, a[href]:not([href^='#'])") == []
    assert "</title><i>" in browser.title
    assert {SCRIPT, LONG, f"heat {BAD_HEAT}"} <= set(texts("td"))
    assert {"<b>$y$</b>", "$x$", "终轧温度", "=1+1", "_air", "<b>oil"} <= set(texts("svg text"))
    assert browser.execute_script(HOVER, f"heat {BAD_HEAT},").startswith(f"heat {BAD_HEAT},")

    verdicts = dict(zip(texts(".verdicts td:first-child b"), texts(".reasons"), strict=True))
    assert not verdicts["<b>$y$</b>"].startswith("Do not use")
    assert verdicts["Rm (MPa)"].startswith("Do not use. No better than the mean")
    assert verdicts["HB"].startswith("Do not use. It is 300 in every training sample")
    assert "Observed importance" in texts(".opinions th")
    assert "imulated" not in texts("body")[0]
    bottom = "return document.querySelector('#summary').getBoundingClientRect().bottom + scrollY"
    assert browser.execute_script(bottom) < 700
