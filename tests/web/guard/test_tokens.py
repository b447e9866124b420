"""Named tokens: made, listed and revoked on both databases, and what they sign."""

import json
from contextlib import nullcontext
from pathlib import Path

import polars as pl
import pytest

import platctl as api
from fixtures.released import run
from platctl_web.jobs.worker import Outcome


def rows(store, query):
    with api.run_query(store, query) as answer:
        return list(answer.rows)


def test_a_token_is_shown_once_kept_as_a_hash_and_revoked_at_once(location, platctl, serve):
    def tokens(*words, **how):
        return platctl("--db", location, "tokens", *words, **how)

    made = tokens("add", "Jürgen 王", "--role", "read")
    token, store = made.out.removesuffix("\n"), api.open_store(location)
    assert token.split() == [token] and "an empty one was made" in made.err
    assert token not in repr(rows(store, "SELECT * FROM token")) + made.err + tokens().out
    assert "tokens revoke" in tokens("add", "JÜRGEN 王", "--role", "write", status=2).err
    assert "own token" in tokens("add", "Owner", "--role", "write", status=2).err
    for name in (" ", "a\nb", "x" * 61):
        assert "visible characters" in tokens("add", name, "--role", "read", status=2).err
    assert "Did you mean Jürgen 王?" in tokens("revoke", "Jurgen 王", status=1).err

    client, headers = serve(store).client, {"Authorization": f"Bearer {token}"}
    assert client.get("/static/icon.svg", headers=headers).status_code == 200
    if not store.path:  # as when PostgreSQL is restarted
        others = "pg_stat_activity WHERE datname = current_database() AND pid <> pg_backend_pid()"
        run(location, f"SELECT pg_terminate_backend(pid) FROM {others}")
    for _ in range(2):
        assert client.get("/static/icon.svg", headers=headers).status_code == 200
    tokens("revoke", "Jürgen 王")
    assert tokens("add", "Jürgen 王", "--role", "write").out != made.out
    assert client.get("/static/icon.svg", headers=headers).status_code == 401
    listed = json.loads(tokens("--format", "json").out)
    assert [(row["role"], bool(row["revoked_at"])) for row in listed] == [
        ("read", True),
        ("write", False),
    ]


def load_a_heat(store, progress, heat="H1"):
    api.ingest_frame(store, pl.DataFrame({"heat": [heat], "C": [0.5], "Rm": [900.0]}), name=heat)
    return Outcome("/")


def test_a_request_is_signed_by_its_token_and_nothing_else_is(guarded, empty_store):
    server = guarded()
    server.app.post("/heats/{heat}/load")(lambda heat: load_a_heat(empty_store, None, heat))
    server.client.post(
        "/heats/H1/load", headers={"Authorization": f"Bearer {server.tokens['write']}"}
    )
    server.client.post("/heats/H2/load")
    load_a_heat(empty_store, None, "H3")
    assert api.list_loads(empty_store)["author"].to_list() == ["writer", "owner", None]


@pytest.mark.parametrize("works", ["paper"], indirect=True)
def test_a_signature_reaches_models_limits_decisions_and_answers(works):
    store = works.store
    Path("more.toml").write_text("[prices]\nC = 6\n")
    with api.signed_by("anna"):
        model = api.train(store, name="third", **works.how).model
        api.promote(store, model)
        api.promote(store, "first", author="QA")
        api.load_specs(store, "more.toml")
        api.predict_pending(store, model=model)
    events = rows(store, "SELECT event, author FROM model_history ORDER BY event_id")
    assert events[1:] == [
        ("registered", None),
        ("registered", "anna"),
        ("promoted", "anna"),
        ("promoted", "QA"),
    ]
    for view in ("pass_chances", "specifications WHERE in_force"):
        assert rows(store, f"SELECT DISTINCT author FROM {view}") == [("anna",)]
    assert set(api.audit(store, model)["status"]) == {"ok"}


@pytest.mark.usefixtures("brief_lock_waits")
def test_revoking_does_not_wait_for_a_load(store):
    token, loader = (
        api.add_token(store, "anna", "write"),
        api.open_store(store.url.render_as_string()),
    )

    def give_up(*_):
        raise api.Cancelled

    with loader.writing():
        with pytest.raises(api.Cancelled) if store.path else nullcontext():
            api.revoke_token(store, "anna", progress=give_up)
        assert api.token_holder(store, token) is None
    if store.path:
        api.revoke_token(store, "anna")
    assert api.list_tokens(store)["revoked_at"].count() == 1
    assert not list(Path().glob("*revoked*"))
