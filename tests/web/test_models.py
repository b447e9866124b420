"""Training, comparing and promoting in the workbench give what the command line gives."""

import io
import json
import time
import zipfile

import polars as pl
import pytest
from lxml import html

import platctl as api
from fixtures.hostile_plant import SCRIPT, hostile_plant
from fixtures.use_cases import RECIPES, ROLES, TABLE

pytestmark = pytest.mark.parametrize("works", ["committee"], indirect=True)


def text_of(client, address):
    answer = client.get(address)
    assert answer.status_code == 200, answer.text
    return " ".join(html.fromstring(answer.text).text_content().split())


def table_of(client, address, key):
    return pl.read_csv(
        client.get(f"{address}{'&' if '?' in address else '?'}download={key}").content
    )


def followed(client, job, until=lambda report: report["state"] not in ("waiting", "running")):
    while not until(report := client.get(f"{job}/progress").json()):
        time.sleep(0.2)
    return report


def test_the_form_trains_the_model_of_the_command_line(works, screen, platctl):
    rare = TABLE[:1].with_columns(heat=pl.lit("N1"), sample=pl.lit("N1"), C=0.45, HB=300)
    api.ingest_frame(works.store, rare, name="hardness", **ROLES)
    page = screen(works.store).open("/train")
    page.sees("on 251 samples")
    page.press("More choices name, period, parameters, testing and recipe")
    page.one("[name=exclude][value=speed]").click()
    page.type("[name=name]", SCRIPT)
    page.type("[name=steps]", "3")
    page.expect_refusal()
    page.press("Train")
    page.sees("from 10 to", ".field:has([name=steps])")
    page.audit()
    page.type("[name=steps]", "10")
    page.press("Train")
    page.sees(f"Model 3: {SCRIPT}", seconds=600)
    told = platctl("train", "--exclude=speed", "--steps=10").err
    ours, theirs = api.list_models(works.store)[2:]
    assert (ours.digest, ours.request) == (theirs.digest, theirs.request)
    for warnings in (told, page.text("main > .note")):
        assert "Too few heats to learn HB" in warnings
    page.driver.execute_script(
        "for (const d of document.querySelectorAll('details')) d.open = true"
    )
    assert ["speed", "excluded"] in [[row[0], row[3]] for row in page.rows("left_out")]
    page.audit()

    api.promote(works.store, "first")
    page.open("/models/3").type("[name=reason]", "Checked by the lab")
    page.press("Promote")
    page.sees("Promoted by owner")
    page.audit()
    page.press("Roll back")
    page.press("Roll back to model 1")
    page.sees("Model 1 is back in use")
    assert [row[1:3] + row[5:] for row in page.rows("history")[:2]] == [
        ["Model 1", "Back in use", "owner", "–"],
        ["Model 3", "Promoted", "owner", "Checked by the lab"],
    ]
    page.open("/compare?model=2").sees("Model 1 errs less for Rm.")
    page.audit()


def test_a_fault_in_the_form_names_its_field(works, serve):
    client = serve(works.store).client
    for typed, field in (
        ({"properties": ""}, "properties"),
        ({"parameters": "many"}, "parameters"),
        ({"parameters": "0"}, "parameters"),
        ({"keep": "C", "exclude": "C"}, "exclude"),
        ({"only_kept": "on"}, "keep"),
        ({"since": "yesterday"}, "since"),
        ({"seed": "-1"}, "seed"),
        ({"recipe": "paper", "epochs": "1.5"}, "epochs"),
        ({"split": "time", "verification": "0"}, "verification"),
    ):
        answer = client.post("/train", data={"properties": "Rm"} | typed)
        assert (answer.status_code, answer.json()["argument"]) == (422, field)
    again = html.fromstring(client.get("/train?like=second").text).get_element_by_id("training")
    ticked = {pair for pair in again.form_values() if pair[0] in ("keep", "properties", "steps")}
    assert ticked == {("keep", "Mn"), ("keep", "speed"), ("properties", "Rm"), ("steps", "20")}


def test_the_pages_have_the_figures_of_the_command_line_and_store_nothing(works, serve, platctl):
    def runs():
        return platctl("sql", "SELECT count(*) FROM analysis_run", "--format=csv").out

    client, before = serve(works.store).client, runs()
    compared = table_of(client, "/compare/errors?model=1&other=2", "compared")
    shown = pl.DataFrame(json.loads(platctl("models", "show", "1", "--format=json").out))
    error = shown.filter(split="verification")["mae"].item()
    assert table_of(client, "/models/1", "verification")["mae"].item() == pytest.approx(error)
    listed = table_of(client, "/models", "models")
    assert listed["Rm error (MPa)"][1] == pytest.approx(error)
    assert listed["model", "standing", "Rm beats the mean"].rows()[0] == (2, "In use", False)
    assert "Do not use" in text_of(client, "/models/2")
    assert "Do not act on those predictions" in text_of(client, "/models/2")
    export = zipfile.ZipFile(io.BytesIO(client.get("/models/1/onnx").content))
    assert export.read("model-1.onnx") == api.open_model(works.store, 1).predictor.model.graph
    assert json.loads(export.read("model-1.json"))["model"]["name"] == "first"
    assert runs() == before
    (theirs,) = json.loads(platctl("models", "compare", "1", "2", "--format=json").out)
    assert compared.row(0, named=True) == pytest.approx(theirs)
    assert client.get("/models/9").status_code == 404


def test_a_rollback_is_refused_if_another_model_would_come_back(works, serve):
    client = serve(works.store).client
    for key in (1, 2, 1):
        api.promote(works.store, key)
    assert client.post("/models/2/rollback", data={"to": "1"}).status_code == 409
    assert api.open_model(works.store).record.id == 1


def test_a_promotion_says_that_it_waits_for_a_load(works, serve):
    client = serve(works.store).client
    with works.store.writing():
        job = client.post("/models/1/promote", data={"reason": "Later"}).json()["job"]
    assert followed(client, job)["go"] == "/models"
    assert api.model_history(works.store)["author", "reason"].row(-1) == ("owner", "Later")


def test_a_refresh_shows_what_changed_and_the_report_is_written_once(works, serve):
    server = serve(works.store)
    client = server.client
    assert followed(client, client.post("/models/1/refresh").json()["job"])["go"] == "/models/3"
    assert table_of(client, "/models/3", "changes")["heats"].item() == 45
    assert "cannot be compared" in text_of(client, "/compare/errors?model=3&other=1")
    assert "refreshed from model 1" in text_of(client, "/compare?model=3&other=1")
    pages = [html.fromstring(client.get("/models/3/report").text) for _ in range(2)]
    (job,) = {page.xpath("//@data-job")[0] for page in pages}
    assert "The report is ready" in text_of(client, followed(client, job)["go"])
    assert "refreshed from 1" in client.get("/models/3/report.html").text


def test_the_pages_hold_for_an_empty_store_and_for_odd_names(works, serve):
    store = api.open_store("odd.db", create=True)
    client = serve(store).client
    for address in ("/models", "/train", "/compare"):
        assert "The store is empty" in text_of(client, address)
    api.ingest_frame(
        store,
        hostile_plant().drop("heat", "day"),
        name="odd",
        grade="grade",
        properties=["y", "Rm", "HB"],
    )
    for grade in (None, "<i>A"):
        api.train(store, api.Request(grade=grade), recipe="paper", settings=RECIPES["paper"])
    assert "Model 1 answers for this steel" in text_of(client, "/models/2")
    for key in (1, 2):
        client.post(f"/models/{key}/promote")
    assert "In use for grade <i>A alone" in text_of(client, "/models")
    for address in ("/models/1", "/train?like=2", "/compare", "/models/2/dataset"):
        assert not html.fromstring(client.get(address).text).xpath("//i | //b | //*[@onerror]")
        text_of(client, address)
    assert SCRIPT in text_of(client, "/models/1")
    assert "Model 1 is back" in client.post("/models/2/rollback", data={"to": 1}).json()["notice"]
