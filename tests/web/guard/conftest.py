import shutil

import pytest
from fastapi import Request

import platctl
from fixtures.workbench import client_of
from platctl_web.shell.visit import Visiting

NAMES = {"predict": "mill", "read": "reader", "write": "writer"}


@pytest.fixture(autouse=True)
def no_token_given(monkeypatch):
    monkeypatch.delenv("PLATCTL_TOKEN", raising=False)


@pytest.fixture
def empty_store(empty_file, tmp_path):
    """./plant.db, copied, which is quicker than migrating."""
    return platctl.open_store(shutil.copy(empty_file, tmp_path))


@pytest.fixture
def guarded(empty_store, serve):
    """Starts a server with a token for each role, a `stranger` who has none, and a few routes."""

    def start(listener=None, store=empty_store):
        server = serve(store, listener)
        server.tokens = {role: platctl.add_token(store, NAMES[role], role) for role in NAMES}
        server.stranger = client_of(server)
        strangers.append(server.stranger)

        async def counted(request: Request):
            return {"bytes": len(await request.body())}

        def who(visit: Visiting):
            return {"name": visit.visitor.name, "role": visit.visitor.role}

        for path in ("/trial", "/uploads/trial/of/size"):
            server.app.post(path)(counted)
        server.app.get("/trial")(who)
        return server

    strangers = []
    yield start
    for client in strangers:
        client.close()
