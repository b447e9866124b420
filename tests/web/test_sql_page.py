"""The SQL page gives the command line's rows, and says what it refused or cut."""

import csv
import io

from lxml import html
from selenium.webdriver import Keys

from platctl_web.pages import sql

PAGE = {"Accept": "text/html"}
ENDLESS = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT {} FROM n"


def opened(client, query, status=200, **more):
    answer = client.get("/sql", params={"query": query, **more}, headers=PAGE)
    assert answer.status_code == status, query
    return html.fromstring(answer.text)


def test_the_links_answer_and_a_download_is_the_command_lines(small_plant, serve, platctl):
    client = serve(small_plant).client
    links = opened(client, "").xpath("//main//a/@href")
    assert len(links) > 60
    for link in links[::6]:  # tests/store runs them all
        assert "table-answer" in client.get(link).text, link
    download = client.get("/sql?query=accuracy&download=answer").content.decode("utf-8-sig")
    printed = platctl("sql", "accuracy", "--format=csv").out
    assert list(csv.reader(io.StringIO(download))) == list(csv.reader(io.StringIO(printed)))


def test_faults_and_cuts_are_told_and_any_answer_can_be_shown(store, serve, monkeypatch):
    client = serve(store).client
    for query, fault in {
        "SELECT hash FROM token -- </textarea>": "cannot read token",
        "\nSELECT nothing FROM heat": "nothing",
        "SELECT \0": "Give a text",
        "top_tree": "Did you mean top_three?",
    }.items():
        page = opened(client, query, 422)
        assert fault in page.get_element_by_id("fault").text_content()
        assert "\0" in query or page.xpath("//textarea")[0].text == f"\n{query}"
    assert "first 10,000 rows" in opened(client, ENDLESS.format("i")).text_content()

    odd = """SELECT '<b>x</b>' AS "^a.*$", 1062.5 AS "*", 1.0 / 3 AS heat, NULL AS heat,
        'a' AS run_id, 7 AS load_id, 1e308 AS "</th>" """
    page = opened(client, odd, **{"answer.sort": "^a.*$", "answer.filter": "<b>"})
    cells = [cell.text_content() for cell in page.xpath("//td")]
    assert cells[:6] == ["<b>x</b>", "1062.5", "0.3333", "–", "a", "7"]
    assert page.xpath("//td/a/@href") == ["/loads/7"]
    if store.path:
        mixed = "VALUES (1, 1, x'00'), (2.5, 'a', 9e999), (NULL, 9223372036854775807, 2)"
        page = opened(client, mixed)
        assert [cell.text_content() for cell in page.xpath("//td[1]")] == ["1", "2.5", "–"]
    else:
        opened(client, "SELECT now(), now()::time, now() - now(), ARRAY[1], '{}'::json, 'a'::bytea")

    monkeypatch.setattr(sql, "SECONDS", 0.1)
    assert "stopped after 0.1 s" in opened(client, ENDLESS.format("count(*)"), 422).text_content()


def test_a_question_is_picked_changed_and_run_from_the_keyboard(small_plant, screen):
    page = screen(small_plant).open("/sql")
    page.press("Top three")
    page.sees("Answer").audit()
    assert "influence_ranking" in page.one("textarea").get_property("value")
    page.type("textarea", "SELECT name FROM property ORDER BY 1 LIMIT 2")
    page.one("textarea").send_keys(Keys.CONTROL, Keys.ENTER)
    page.until(lambda: page.rows("answer") == [["A"], ["HB"]])
    assert page.settle().address.startswith("/sql?query=SELECT+name")
    assert page.driver.switch_to.active_element.tag_name == "textarea"
