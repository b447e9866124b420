"""Each table's Excel link gives its typed values, filtered and ordered as on the page."""

import html
import re
from datetime import datetime

from fixtures.workbooks import about, opened
from platctl_web.shell.addresses import address


def workbook(client, page, key):
    link = re.search(rf'href="([^"]*={key}.xlsx)"[^>]*>Excel</a>', client.get(page).text)[1]
    answer = client.get(html.unescape(link))
    assert answer.headers["content-disposition"].endswith('.xlsx"')
    return opened(answer.content)


def test_a_workbook_follows_the_page_and_tells_no_path(small_plant, serve, tmp_path):
    client = serve(small_plant).client
    query = " UNION ".join(
        f"SELECT '=A{n}' AS name, {n}.0 / 3 AS size, max(created_at) AS at FROM load"
        for n in range(40)
    )
    view = {"answer.filter": "size > 1", "answer.sort": "size", "answer.order": "down"}
    book = workbook(client, address("/sql", query=query, **view), "answer")
    header, *rows = book["Answer"].values
    assert header == ("name", "size", "at")
    assert [row[:2] for row in rows] == [(f"=A{n}", n / 3) for n in range(39, 3, -1)]
    assert isinstance(rows[0][2], datetime)
    said = about(book)
    assert (said["Query"], said["Filter"], said["Store"]) == (query, "size > 1", "plant.db")
    assert "/sql?query=" in said["Page"] and str(tmp_path) not in str(said)

    book = workbook(client, "/accuracy", "metrics")
    cells = {name.value: cell for name, cell in zip(*book.worksheets[0][1:2], strict=True)}
    assert cells["coverage"].number_format.endswith("%") and 0 < cells["coverage"].value <= 1
    assert about(book)["Model"].startswith("1 (")
