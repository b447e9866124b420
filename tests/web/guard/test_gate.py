"""Each rule of the guard, on a real server."""

import asyncio
import http.client
import json
import re
from urllib.parse import urlsplit

from fastapi.routing import iter_route_contexts
from starlette.responses import JSONResponse

import platctl
from platctl_web.guard.gate import Gate
from platctl_web.guard.listener import Listener
from platctl_web.shell import sizes

PAGE = {"Accept": "text/html"}
OPEN = {("GET", path) for path in ("/api/health", "/v2/health/live", "/v2/health/ready")}


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def verdict(answer):
    assert answer.json()["message"]
    return answer.status_code, answer.json()["code"]


def test_every_route_is_behind_every_rule(guarded):
    server = guarded()
    routes = {("GET", "/static/icon.svg"), ("GET", "/nowhere"), ("DELETE", "/api/predict")}
    for route in iter_route_contexts(server.app.routes):
        routes |= {(method, re.sub("{.*?}", "1", route.path)) for method in route.methods or ()}
    assert {("GET", "/api/openapi.json"), ("POST", "/jobs/1/cancel")} < routes

    # What the gate lets through must not train or load, so the app only says that it was reached.
    server.app.middleware_stack = JSONResponse({}, 299)
    for method, path in sorted(routes):

        def status(headers, method=method, path=path):
            answer = server.stranger.request(method, path, headers=headers)
            assert "default-src 'none'" in answer.headers["content-security-policy"]
            return answer.status_code

        is_open, only_reads = (method, path) in OPEN, method in ("GET", "HEAD")
        predicts = (method, path) == ("POST", "/api/predict") or path.startswith("/v2")
        asks = method == "POST" and path.startswith(("/api/", "/profiler/", "/jobs/", "/sql"))
        owner = bearer(server.token)
        found = {
            "nobody": status({}),
            "wrong": status(bearer("platctl_wrong")),
            **{role: status(bearer(token)) for role, token in server.tokens.items()},
            "host": status(owner | {"Host": "steel.example"}),
            "origin": status(owner | {"Origin": "https://steel.example"}),
        }
        assert found == {
            "nobody": 299 if is_open else 401,
            "wrong": 299 if is_open else 401,
            "predict": 299 if is_open or predicts else 403,
            "read": 299 if only_reads or predicts or asks else 403,
            "write": 299,
            "host": 403,
            "origin": 299 if only_reads else 403,
        }, (method, path)


def test_a_program_gets_a_code_and_a_person_a_page_that_needs_no_other_file(guarded):
    server = guarded()
    refused = server.stranger.get("/api/models", headers=PAGE)
    assert verdict(refused) == (401, "not_signed_in")
    assert refused.headers["www-authenticate"].startswith("Bearer")
    reader = bearer(server.tokens["read"])
    assert verdict(server.stranger.post("/trial", headers=reader)) == (403, "not_allowed")
    assert verdict(server.stranger.post("/sqlite", headers=reader)) == (403, "not_allowed")
    page = server.stranger.get('/heat?name="><b>&token=wrong', headers=PAGE)
    assert page.status_code == 401
    assert 'value="/heat?name=%22%3E%3Cb%3E"' in page.text
    assert re.findall(r'(?:src|href)="(.*?)"', page.text) == ["data:,"]


def test_a_token_in_the_address_is_swapped_for_a_cookie(guarded):
    server = guarded()
    answer = server.stranger.get(f"/trial?a=1&token={server.tokens['read']}&a=%26&b=")
    assert (answer.status_code, answer.headers["location"]) == (303, "/trial?a=1&a=%26&b=")
    name, *marks = answer.headers["set-cookie"].split("; ")
    assert name.startswith(f"platctl_{urlsplit(server.origin).port}=")
    assert {"HttpOnly", "SameSite=lax"} < set(marks) and "Secure" not in marks
    assert server.stranger.get("/trial").json() == {"name": "reader", "role": "read"}
    assert server.stranger.get("/trial?token=old", follow_redirects=True).json()["role"] == "read"
    server.stranger.cookies.clear()
    assert server.stranger.post(f"/trial?token={server.token}").status_code == 401


def test_signing_in_never_leads_to_another_site(guarded):
    paths = ["//steel.example/", "/%5Csteel.example", "/%2F/steel.example", "/%09/steel.example"]
    server = guarded()
    answers = [server.stranger.get(f"{server.origin}{p}?token={server.token}") for p in paths]
    for target in [*paths, "https://steel.example", "/\\steel.example", "\r\nSet-Cookie: a=b"]:
        answers += [server.stranger.post("/sign-in", data={"token": server.token, "next": target})]
    for answer in answers:
        assert re.fullmatch(r"/[\w%][\w%./-]*", answer.headers["location"])


def test_the_address_for_the_browser_works_once(guarded):
    server = guarded()
    address = server.single_use_address()
    assert server.token not in address
    assert server.stranger.get("/trial", headers=bearer(address.split("=")[1])).status_code == 401
    assert server.stranger.get(address).status_code == 303
    assert server.stranger.get("/trial").json() == {"name": "owner", "role": "write"}
    server.stranger.cookies.clear()
    assert server.stranger.get(address).status_code == 401


def test_only_the_servers_own_names_are_answered(guarded):
    server = guarded(Listener(port=0, allowed=["Steel.example:8443"]))
    own = ["localhost", "LOCALHOST:1", "[::1]:80", "127.0.0.1", "steel.example", "steel.example."]
    foreign = ["localhost.steel.example", "steel.example@x", "localhost/x", "10.0.0.1", "", "[::1"]
    for host in own + foreign:
        answer = server.client.get("/trial", headers={"Host": host})
        assert answer.status_code == (200 if host in own else 403), host
    assert "--allow-host" in answer.json()["message"]


def test_a_change_must_come_from_the_servers_own_pages_or_bear_its_token(guarded):
    server = guarded()
    browser, own = server.stranger, {"Origin": server.origin}
    browser.get(server.address)
    for headers in (own, {"Sec-Fetch-Site": "same-origin"}, bearer(server.token)):
        assert browser.post("/trial", headers=headers).status_code == 200
    for headers in (
        {},
        {"Origin": "null"},
        {"Origin": "http://127.0.0.1:1"},
        {"Sec-Fetch-Site": "same-site"},
        own | {"Sec-Fetch-Site": "cross-site"},
    ):
        assert verdict(browser.post("/trial", headers=headers)) == (403, "foreign_request")
        for path in ("/sign-in", "/sign-out") if headers else ():
            assert browser.post(path, headers=headers).status_code == 403
    assert browser.get("/trial", headers={"Sec-Fetch-Site": "cross-site"}).status_code == 200


def test_behind_a_proxy_the_cookie_and_the_origin_are_those_of_https(guarded):
    server = guarded(Listener(port=0, behind_proxy=True, allowed=["steel.example"]))
    assert server.address.startswith("https://steel.example/?token=")
    proxied = {"Host": "steel.example"}
    answer = server.stranger.get(f"/?token={server.token}", headers=proxied)
    assert "Secure" in answer.headers["set-cookie"]
    for scheme, status in (("https", 200), ("http", 403)):
        headers = proxied | {"Origin": f"{scheme}://steel.example"}
        assert server.client.post("/trial", headers=headers).status_code == status


def test_every_answer_has_the_headers_and_a_fault_is_reported_without_tokens(guarded, capfd):
    server = guarded()
    server.app.get("/broken")(lambda: 1 / 0)
    for client, path, status in (
        (server.client, "/trial", 200),
        (server.client, "/nowhere", 404),
        (server.client, f"/broken?note={server.token}", 500),
        (server.stranger, "/trial", 401),
        (server.stranger, server.address, 303),
    ):
        answer = client.get(path, headers=PAGE)
        assert answer.status_code == status
        assert "unsafe" not in answer.headers["content-security-policy"]
        assert "frame-ancestors 'none'" in answer.headers["content-security-policy"]
        found = [answer.headers[n] for n in ("x-content-type-options", "referrer-policy")]
        assert [*found, answer.headers["cache-control"]] == ["nosniff", "same-origin", "no-store"]
    assert "no-cache" in server.client.get("/static/icon.svg").headers["cache-control"]
    printed = "".join(capfd.readouterr())
    assert "GET '/broken' failed" in printed and "ZeroDivisionError" in printed
    assert server.token not in printed


def test_a_stated_length_is_refused_before_its_body_is_sent(guarded):
    server = guarded()
    for path, most in (("/trial", 16), ("/uploads/trial/of/size", 200)):
        client = http.client.HTTPConnection(urlsplit(server.origin).netloc, timeout=60)
        length = {"Content-Length": str(most * 2**20 + 1)}
        client.request("POST", path, headers=bearer(server.token) | length)
        answer = client.getresponse()
        assert answer.status == 413
        assert f"at most {most} MB" in json.load(answer)["message"]
        client.close()


def test_a_body_in_chunks_is_counted(guarded, monkeypatch, capfd):
    monkeypatch.setattr(sizes, "MB", 1000)
    client = guarded().client
    assert client.post("/trial", content=iter([b"x" * 1000] * 16)).json() == {"bytes": 16_000}
    assert verdict(client.post("/trial", content=iter([b"x" * 1000] * 999))) == (413, "too_large")
    upload = client.post("/uploads/trial/of/size", content=iter([b"x" * 1000] * 200))
    assert upload.json() == {"bytes": 200_000}
    assert capfd.readouterr().err == ""


def test_a_websocket_is_refused():
    async def send(message):
        sent.append(message["type"])

    sent = []
    with Listener(port=0) as listener:
        asyncio.run(Gate(None, listener, None)({"type": "websocket", "path": "/"}, None, send))
    assert sent == ["websocket.close"]


def test_without_its_store_the_server_knows_only_its_own_token(guarded, empty_store):
    server = guarded()
    empty_store.path.rename("moved.db")
    assert server.client.get("/trial").status_code == 200
    answer = server.stranger.get("/trial", headers=bearer(server.tokens["write"]))
    assert verdict(answer) == (503, "store_failed")
    assert "plant.db" not in answer.text and not empty_store.path.exists()


def test_a_person_signs_in_arrives_where_the_link_led_and_is_revoked(screen, empty_store):
    token = platctl.add_token(empty_store, "<b>Anna</b>", "read")
    page = screen(empty_store)
    page.expect_refusal(401)
    page.open("/sql").press("Sign out", "header")
    page.press("Sign out", "dialog")
    page.one("#token")
    page.driver.get(f"{page.server.origin}/sql?query=SELECT+6*7")
    page.type("#token", "wrong\n")
    assert "unknown" in page.one(".fault").text
    assert page.one("main").value_of_css_property("max-width") == "400px"
    page.driver.execute_script("document.documentElement.dataset.ready = ''")
    page.audit()
    page.type("#token", f"{token}\n")
    page.sees("<b>Anna</b>", "header")
    assert (page.address, page.rows("answer")) == ("/sql?query=SELECT+6%2A7", [["42"]])
    assert page.driver.execute_script("return document.cookie") == ""
    platctl.revoke_token(empty_store, "<b>Anna</b>")
    page.driver.refresh()
    assert "revoked" in page.one(".fault").text
