"""Influences, accuracy and the trail, over plain HTTP."""

import json
import re
import time
from html import unescape

import polars as pl
import pytest

import platctl as api
from fixtures.flat_plant import flat_plant
from fixtures.hostile_plant import BAD_HEAT, LONG, SCRIPT
from fixtures.pages import table_at
from platctl.store.analyses.runs import Run, add_run
from platctl_web.shell.addresses import address

Y = "<b>$y$</b>"
ROLES = {"heat": "heat", "sample": "sample"}


def page(client, path, status=200, **query):
    response = client.get(path, params=query, headers={"Accept": "text/html"})
    assert response.status_code == status, response.text
    return response.text


def words(client, path, status=200, **query):
    return " ".join(unescape(re.sub("<[^>]*>", "", page(client, path, status, **query))).split())


def table(client, path, key, **query):
    return table_at(client, address(path, **query), key)


def finish(client, started):
    assert started.status_code == 202, started.text
    while (job := client.get(f"{started.json()['job']}/progress").json())["state"] in (
        "waiting",
        "running",
    ):
        time.sleep(0.1)
    return job


def test_the_pages_give_the_numbers_of_the_command_line(small_plant, serve, platctl):
    client = serve(small_plant).client
    printed = json.loads(platctl("influence", "--format", "json").out)
    printed = [row for row in printed if row["property"] == "Rm"]
    listed = table(client, "/influences", "ranking", property="rm")
    assert [(r["parameter"], float(r["value"]), r["verdict"]) for r in listed] == [
        (r["parameter"], pytest.approx(r["value"]), r["verdict"]) for r in printed
    ]
    vanadium = next(row for row in listed if row["parameter"] == "V")
    size = re.fullmatch(r"\+([\d.]+) MPa per 0.01% V", vanadium["slope_text"].lstrip("'"))[1]
    assert float(size) == pytest.approx(float(vanadium["slope"]), rel=0.01)
    assert f"+{size} MPa per 0.01% V" in words(client, "/influence", property="Rm", parameter="V")
    assert "not proof of cause" in words(client, "/influences")

    suspects = json.loads(platctl("datasets", "suspects", "--format", "json").out)
    listed = table(client, "/accuracy/suspects", "suspects")
    assert [int(row["sample_id"]) for row in listed[:20]] == [row["sample_id"] for row in suspects]


def test_the_charts_hold_just_the_predictions_behind_the_stored_errors(small_plant, serve):
    client = serve(small_plant).client
    points = pl.DataFrame(client.get("/accuracy/points?property=Rm").json()["points"])
    stored = api.model_accuracy(small_plant).filter(pl.col("split") != "training", property="Rm")
    assert len(points) == stored["samples"].sum()
    for split, label in ("verification", "Verification"), ("cross_validation", "Cross-validation"):
        figures, drawn = stored.filter(split=split), points.filter(held_out_in=label)
        assert drawn["miss"].abs().mean() == pytest.approx(figures["mae"].item())
        listed = table(client, "/samples", "samples", property="Rm", split=split)
        assert sum(bool(row["miss"]) for row in listed) == figures["samples"].item()
    assert points["miss"].abs()[:10].min() >= points["miss"].abs()[10:].max()

    grades = table(client, "/accuracy", "grades", property="Rm")
    for name in ("mae", "coverage"):
        total = sum(int(row["samples"]) * float(row[name]) for row in grades)
        assert total == pytest.approx((stored["samples"] * stored[name]).sum())
    own = table(client, "/samples", "samples", grade=grades[0]["grade"])
    assert {row["grade"] for row in own} == {grades[0]["grade"]}
    assert api.accuracy_verdicts(small_plant).basis.text in words(client, "/accuracy")


def test_a_sample_has_its_values_with_their_rows_and_its_fate(small_plant, serve, platctl):
    client, dataset = serve(small_plant).client, api.show_dataset(small_plant)
    left_out = table(client, "/samples", "samples", split="left_out")
    assert len(left_out) == dataset.excluded_samples
    voided = next(row for row in left_out if row["left_out"] == "voided by the lab")
    assert "left it out: voided" in words(client, "/sample/frozen", id=voided["sample_id"])

    lost = dataset.blanked.filter(pl.col("step") != "lab").drop_nulls("billet").row(0, named=True)
    (changed, *_) = table(client, "/sample/frozen", "changed", id=lost["sample_id"])
    assert changed["blanked"] and changed["differs"] == "false"
    query = (
        "SELECT parameter, value, load_id, source_row FROM plant_values WHERE step != 'lab'"
        " AND heat = '{heat}' AND coalesce(billet, '{billet}') = '{billet}'"
    )
    printed = json.loads(platctl("sql", query.format(**lost), "--format", "json").out)
    stored = [tuple(row.values()) for row in printed]
    listed = table(client, "/sample", "values", id=lost["sample_id"])
    assert set(stored) == {
        (row["name"], float(row["value"]), int(row["load_id"]), int(row["source_row"]))
        for row in listed
        if row["kind"] == "parameter"
    }
    _, _, load, row = stored[0]
    assert f'href="/loads/{load}?row={row}"' in page(client, "/sample", heat=lost["heat"])


def test_the_trail_follows_corrections_exclusions_and_an_undo(store, serve):
    tests = flat_plant(heats=30).with_columns(sample=pl.format("S{}", pl.int_range(pl.len())))
    api.ingest_frame(store, tests, name="first", **ROLES)
    request = api.Request(parameters=["C", "Mn"], properties=["Rm"])
    api.train(store, request, recipe="paper", settings={"epochs": 20, "hidden": 2})
    client, was = serve(store).client, tests["Rm"][0]
    assert "same values as the store has today" in words(client, "/sample/frozen", id=1)

    retyped = tests.with_columns(tests["Rm"].clone().scatter(0, was + 50))
    api.ingest_frame(store, retyped, name="first", replace=True, **ROLES)
    (corrected,) = table(client, "/sample", "corrections", id=1)
    assert (float(corrected["value"]), float(corrected["new_value"])) == (was, was + 50)
    assert (corrected["source"], corrected["replaced_by"]) == ("first", "2")
    (changed,) = table(client, "/sample/frozen", "changed", heat=tests["heat"][0])
    assert [changed["name"], float(changed["frozen"]), float(changed["today"])] == [
        "Rm",
        was,
        was + 50,
    ]

    decision = {"sample_id": "1", "property": "Rm", "reason": " "}
    assert client.post("/exclusions", data=decision).json()["argument"] == "reason"
    assert client.post("/exclusions", data=decision | {"sample_id": "x"}).status_code == 422
    assert client.post("/exclusions", data=decision | {"reason": "slipped"}).status_code == 200
    assert "slipped (owner)" in words(client, "/sample", id=1)
    assert table(client, "/accuracy/suspects", "exclusions")[0]["author"] == "owner"

    for path in ("/influences", "/accuracy", "/samples", "/runs", "/runs/1"):
        page(client, path)
    assert "single fit" in words(client, "/influences") or "clearly better" in words(
        client, "/influences"
    )
    page(client, "/influence", property="Rm", parameter="speed")

    assert "withdrawn" not in page(client, "/profiler")
    for load in (2, 1):
        api.undo_load(store, load)
    assert "removed this sample" in words(client, "/sample", id=1)
    assert "Removed since" in words(client, "/sample/frozen", id=1)
    for path in ("/accuracy", "/influences", "/models", "/models/1", "/profiler"):
        assert "data that were withdrawn" in page(client, path)
    assert all("withdrawn" in each.text for each in api.check_models(store).findings)
    assert api.check_models(store).findings


def test_a_method_is_run_as_a_job_and_knows_when_its_limits_are_old(hostile, serve, tmp_path):
    client = serve(hostile).client
    assert "has not been run" in words(client, "/influences", method="failures")
    job = finish(client, client.post("/influences?method=failures", data={"require": "Rm>=890"}))
    assert job["go"] == "/influences?model=1&method=failures"
    shown = words(client, "/influences", method="failures", property="Rm")
    assert "tests with a limit on Rm" in shown and "with Rm>=890" in shown
    assert "Do not act on these influences" in shown
    assert "leaves out HB" in words(client, "/influences", method="failures", property="HB")
    assert table(client, "/runs", "runs")[0]["author"] == "owner"

    (tmp_path / "specs.toml").write_text("[prices]\nC = 5\n")
    api.load_specs(hostile, tmp_path / "specs.toml")
    assert "The limits have changed" in words(client, "/influences", method="failures")


def test_names_stay_text_and_a_property_without_skill_says_so_first(hostile, serve):
    client = serve(hostile).client
    views = [("/influences", {}), ("/sample", {"heat": BAD_HEAT}), ("/accuracy/suspects", {})]
    views += [("/sample/frozen", {"heat": BAD_HEAT}), ("/runs/1", {}), ("/runs/2", {})]
    for name in (Y, "Rm", "HB"):
        views += [(path, {"property": name}) for path in ("/influences", "/accuracy", "/samples")]
        views += [("/influence", {"property": name, "parameter": p}) for p in (SCRIPT, LONG)]
    for path, query in views:
        assert not re.search(r"<img src=x|<b>(\$|oil|H7)|<i>", page(client, path, **query))
    noise = words(client, "/influences", property="Rm")
    assert noise.index("Do not act on these influences") < noise.index("Process step")
    assert "rises with $x$" in words(client, "/influences", property=Y)
    assert "no better than the mean" in words(client, "/runs/1")


def test_every_kind_of_stored_answer_shows_all_of_its_tables(small_plant, serve):
    heat = api.model_samples(small_plant).held_out()["heat"][0]
    api.predict_heat(small_plant, heat)
    api.explain(small_plant, heat=heat, require="Rm>=1000")
    api.optimize(small_plant, grade="51CrV4", vary=["V"], require="Rm>=800")
    api.save_sweep(small_plant, None, api.sweep(small_plant, None, "V", "Rm"))
    client, runs = serve(small_plant).client, api.list_runs(small_plant)
    assert runs["method"].to_list() == ["sweep", "optimize", "explain", "predict", "swing"]
    for key in runs["id"]:
        for name, count in api.show_run(small_plant, key).tables.items():
            assert "_" not in "".join(
                re.findall("<h[12]>(.*?)<", page(client, f"/runs/{key}", table=name))
            )
            assert len(table(client, f"/runs/{key}", "answer", table=name)) == count
    (proposed,) = api.show_run(small_plant, 4, "proposed_value").rows.filter(position=1)["value"]
    assert float(table(client, "/runs/4", "answer")[0]["V"]) == proposed
    assert "/runs/5" in page(client, "/influence", property="Rm", parameter="V")

    with small_plant.writing() as connection:
        for _ in range(500):
            add_run(connection, Run(1, "drift", {}, {}))
    assert "before=6" in page(client, "/runs")
    assert [row["id"] for row in table(client, "/runs", "runs", before=6)] == list("54321")
    assert [row["id"] for row in table(client, "/runs", "runs", method="explain")] == ["3"]


def test_a_reader_is_offered_no_decision(hostile, serve):
    client = serve(hostile).client
    client.headers["Authorization"] = f"Bearer {api.add_token(hostile, 'anna', 'read')}"
    assert "cannot run a ranking" in words(client, "/influences", method="sobol")
    assert "cannot exclude a result" in words(client, "/accuracy/suspects")
    assert "Exclude" not in words(client, "/sample", id=1)
    decision = {"sample_id": "1", "property": "Rm", "reason": "odd"}
    assert client.post("/exclusions", data=decision).status_code == 403


def test_a_wrong_address_is_explained(hostile, serve):
    client = serve(hostile).client
    assert "Did you mean Rm?" in words(client, "/accuracy", 404, property="Rmm")
    page(client, "/influence", 404, property="Rm", parameter="nothing")
    for path, query in ("/sample", {"id": 9999}), ("/sample", {"heat": "X"}), ("/runs/99", {}):
        page(client, path, 404, **query)
    page(client, "/runs/1", 404, table="token")
    for path, query in (
        *(("/sample", each) for each in ({}, {"id": "x"}, {"id": 10**30}, {"heat": "a\0"})),
        ("/influences", {"method": "guess"}),
        ("/samples", {"split": "half"}),
        ("/runs", {"before": -1}),
    ):
        page(client, path, 422, **query)
