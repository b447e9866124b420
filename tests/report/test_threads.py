"""Drawing shares nothing with other threads, or with a user's own matplotlib."""

import logging
import re
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import matplotlib
import pytest

import platctl as api
from fixtures.shared_state import no_setting_changes

Y = "<b>$y$</b>"
USERS_OWN = {
    **{"text.usetex": True, "font.family": "serif", "font.size": 18, "font.weight": "bold"},
    **{"text.color": "w", "axes.labelcolor": "w", "xtick.color": "w", "ytick.direction": "in"},
    **{"figure.facecolor": "k", "axes.facecolor": "k", "axes.edgecolor": "w", "axes.grid": True},
    **{"axes.titlelocation": "right", "lines.linewidth": 5, "lines.markersize": 12},
    **{"figure.dpi": 50, "savefig.bbox": "tight", "savefig.transparent": True},
    **{"svg.hashsalt": "mine", "legend.fontsize": 20, "axes.formatter.use_mathtext": True},
}


@pytest.fixture
def draw(hostile):
    ranked = api.ranking(hostile).filter(property=Y)
    found = api.sweep(hostile, None, "终轧温度", Y, points=2)

    def drawn(name):
        if name.endswith(".svg"):
            api.draw_influence(hostile, None, ranked, name)
        else:
            api.draw_sweep(hostile, None, found, name)
        return Path(name).read_bytes()

    return drawn


def test_eight_threads_write_what_one_does_and_change_no_setting(hostile, draw):
    def write(name):
        if not name.endswith(".html"):
            return draw(name)
        page = api.write_report(hostile, None, name).read_text("utf-8")
        return re.sub(r"written [\d :-]+ UTC", "", page)

    def settings():
        return dict.copy(matplotlib.rcParams), list(warnings.filters)

    forms = "html", "png", "svg", "pdf"
    alone, before = [write(f"alone.{form}") for form in forms], settings()
    with no_setting_changes(), ThreadPoolExecutor(8) as pool:
        jobs = [pool.submit(write, f"{copy}.{form}") for copy in "ab" for form in forms]
        meanwhile = [settings() for job in jobs[::-1] if job.exception() is None]
    assert [job.result() for job in jobs] == alone * 2
    assert meanwhile == [before] * 8


def test_a_users_own_style_leaves_the_figures_alone(draw):
    plain = [draw("plain.svg"), draw("plain.png")]
    with matplotlib.rc_context(USERS_OWN):
        assert [draw("own.svg"), draw("own.png")] == plain


def test_a_letter_that_no_font_has_makes_no_library_noise(draw, caplog):
    with warnings.catch_warnings(action="error"), caplog.at_level(logging.WARNING):
        for name in ("a.svg", "a.png", "a.pdf"):
            draw(name)
    assert caplog.records == []


def test_importing_the_report_sets_no_log_level():
    program = (
        "import logging, platctl.api.reporting;"
        "print([logging.getLogger(name).level for name in ('matplotlib', 'fontTools')])"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "[0, 0]"
