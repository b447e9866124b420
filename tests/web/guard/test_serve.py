"""`platctl serve`: its options, TLS, and how a real server process ends."""

import os
import signal
import socket
import sqlite3
import ssl
import subprocess
import sys
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import httpx2
import psutil
import pytest

import platctl as api
from fixtures.released import RELEASES, restore
from fixtures.servers import program
from fixtures.systems import IS_WINDOWS, not_on_windows
from fixtures.waiting import has_ended, until
from platctl_web.guard import listener
from platctl_web.guard.listener import Listener

TOKEN = "a token; with ü and = in it"
HEATS = 4000


@pytest.fixture
def started(platctl_process, tmp_path):
    """Starts a server process, and gives it with the address that it printed."""
    (tmp_path / "temporary").mkdir()
    with ExitStack() as processes:

        def start(*options, **environment):
            environment = os.environ | {"TMPDIR": str(tmp_path / "temporary")} | environment
            process = processes.enter_context(platctl_process("serve", *options, env=environment))
            processes.callback(process.kill)
            return process, process.stdout.readline().strip()

        yield start


@not_on_windows("needs to send Ctrl+C to one process")
def test_it_starts_with_no_set_up_opens_a_browser_and_stops_on_ctrl_c(started):
    Path("browser.py").write_text("import sys; print(sys.argv[1], flush=True)")
    process, address = started("--port", 0, BROWSER=f"{sys.executable} browser.py %s")
    opened = process.stdout.readline().strip()
    assert address.startswith("http://127.0.0.1:") and address.split("=")[1] not in opened
    for each, status in ((opened, 200), (opened, 401), (address, 200)):
        assert httpx2.get(each, follow_redirects=True, trust_env=False).status_code == status
    process.send_signal(signal.SIGINT)
    _, said = process.communicate(timeout=60)
    assert process.returncode == 0
    assert [line.split()[0] for line in said.splitlines()] == ["There", "The", "Stopped."]
    assert list(Path("temporary").iterdir()) == []


def is_being_written(store):
    with closing(sqlite3.connect(store.path, timeout=0)) as connection:
        with suppress(sqlite3.OperationalError):
            return not connection.execute("BEGIN IMMEDIATE")
        return True


def ending_of(client, job):
    def ended():
        time.sleep(0.1)
        found = client.get(f"{job}/progress").json()
        return found["state"] not in ("waiting", "running") and found

    return until(ended)


def loading(client):
    """Uploads a file as a person would, and starts its load."""
    rows = (f"H{n},{0.3 + n % 200 / 1000:.3f},{900 + n % 170}\n" for n in range(HEATS))
    sent = client.post("/uploads", files={"file": ("lab.csv", "heat,C,Rm\n" + "".join(rows))})
    return client.post(ending_of(client, sent.json()["job"])["go"] + "/load").json()["job"]


def test_a_server_killed_in_a_job_restarts_clean(started, empty_store):
    process, address = started("--port", 0, "--no-browser", PLATCTL_TOKEN=TOKEN)
    assert "token" not in address
    signed = {"Authorization": f"Bearer {api.add_token(empty_store, 'anna', 'write')}"}
    with httpx2.Client(base_url=address, headers=signed, timeout=60, trust_env=False) as client:
        job = loading(client)
        until(lambda: is_being_written(empty_store))
        workers = psutil.Process(process.pid).children(recursive=True)
        process.kill()
        until(lambda: all(map(has_ended, workers)))
        assert workers and not is_being_written(empty_store)
        # The worker stops at its next report of progress, unless it has ended by then.
        stored = api.store_status(empty_store).heats, len(api.list_loads(empty_store))
        assert stored in [(0, 0), (HEATS, 1)]
        [abandoned] = Path("temporary").glob("platctl-uploads-*")
        assert list((abandoned / "files").iterdir())

        port = client.base_url.port
        process, again = started("--port", port, "--no-browser", PLATCTL_TOKEN=TOKEN)
        assert again == address and not abandoned.exists()
        assert "restarted" in client.get(f"{job}/progress").json()["message"]
        if stored == (0, 0):
            assert ending_of(client, loading(client))["state"] == "done"
        assert api.list_loads(empty_store)["author"].to_list() == ["anna"]
        assert api.store_status(empty_store).heats == HEATS
        own = httpx2.get(address, params={"token": TOKEN}, follow_redirects=True, trust_env=False)
        assert own.status_code == 200
        if IS_WINDOWS:  # which has no signal that asks a process to stop
            return
        assert client.post("/loads/1/undo").status_code == 202

    process.terminate()
    printed = "".join(process.communicate(timeout=60))
    assert process.returncode == 0 and printed.endswith("Stopped.\n") and TOKEN not in printed
    assert api.store_status(empty_store).heats == HEATS


def test_a_worker_runs_no_file_of_the_current_folder(empty_store):
    Path("multiprocessing.py").write_text("raise SystemExit")
    command = [Path(sys.executable).with_name("platctl"), "serve", "--port", "0", "--no-browser"]
    environment = {key: value for key, value in os.environ.items() if key != "PYTHONSAFEPATH"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, env=environment) as process:
        try:
            origin, token = process.stdout.readline().strip().split("/?token=")
            signed = {"Authorization": f"Bearer {token}"}
            with httpx2.Client(base_url=origin, headers=signed, trust_env=False) as client:
                sent = client.post("/uploads", files={"file": ("lab.csv", "C,Rm\n0.5,900\n")})
                assert ending_of(client, sent.json()["job"])["state"] == "done"
        finally:
            process.terminate()


def test_the_server_never_loads_torch(started, small_plant):
    process, address = started("--port", 0, "--no-browser")
    with httpx2.Client(follow_redirects=True, timeout=120, trust_env=False) as browser:
        origin = browser.get(address).url
        for page in ("/profiler", "/influences", "/accuracy", "/models", "/train", "/data", "/sql"):
            assert browser.get(origin.join(page)).status_code < 500
    server = psutil.Process(process.pid)
    if IS_WINDOWS and sys.prefix != sys.base_prefix:  # an environment's python.exe starts another
        [server] = server.children()
    libraries = " ".join(each.path for each in server.memory_maps())
    assert "onnxruntime" in libraries and "torch" not in libraries


def test_a_running_servers_uploads_are_left_alone(empty_store, serve):
    first = serve(empty_store).workbench.folder
    assert serve(empty_store).workbench.folder != first and first.is_dir()


def test_what_cannot_be_served_is_refused_before_a_store_is_made(platctl, monkeypatch):
    Path("no.pem").write_text("no certificate")
    for options, remedy in {
        "--host 0.0.0.0": "--behind-proxy",
        "--port 70000": "0 to 65535",
        "--key no.pem": "--certificate too",
        "--certificate no.pem": "PEM format",
        "--allow-host https://steel.example": "no https://",
        "--allow-host *": "no *",
    }.items():
        assert remedy in platctl("serve", *options.split(), status=2).err
    assert "none.pem" in platctl("serve", "--certificate", "none.pem", status=1).err
    with Listener(port=0) as other:
        assert "is taken" in platctl("serve", "--port", other.port, status=1).err
    monkeypatch.setenv("PLATCTL_TOKEN", "short")
    assert "too short" in platctl("serve", "--behind-proxy", status=2).err
    with Listener(port=0) as alone:
        assert alone.token == "short"
    assert not Path("plant.db").exists()
    restore(RELEASES[0], "plant.db")
    assert "platctl db upgrade" in platctl("serve", "--port", 0, status=1).err


def test_the_usual_port_gives_way_and_replies_are_not_held_back(monkeypatch, serve, empty_store):
    with Listener(port=0) as other:
        monkeypatch.setattr(listener, "USUAL_PORT", other.port)
        moved = Listener()
    assert moved.port != other.port and "is taken" in moved.notes[0]
    server = serve(empty_store, moved)
    server.client.get("/static/icon.svg")
    [connection] = server._server.server_state.connections
    accepted = connection.transport.get_extra_info("socket")
    assert accepted.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)


def test_it_listens_on_ipv6(serve, empty_store):
    try:
        socket.create_server(("::1", 0), family=socket.AF_INET6).close()
    except OSError:
        pytest.skip("this machine has no IPv6")
    server = serve(empty_store, Listener("::1", 0))
    assert server.origin.startswith("http://[::1]:")
    assert server.client.get("/static/icon.svg").status_code == 200


def test_with_a_certificate_it_speaks_tls_under_the_machines_own_names(serve, empty_store):
    request = "req -x509 -newkey ed25519 -nodes -keyout own.key -out own.pem -subj /CN=localhost"
    subprocess.run([program("openssl"), *request.split()], check=True, capture_output=True)
    listening = Listener("0.0.0.0", 0, Path("own.pem"), Path("own.key"))
    server, origin = serve(empty_store, listening), f"https://localhost:{listening.port}"
    assert server.origin == f"https://{socket.gethostname().lower()}:{listening.port}"
    trust = ssl.create_default_context(cafile="own.pem")
    with httpx2.Client(base_url=origin, verify=trust, trust_env=False) as browser:
        assert "Secure" in browser.get(f"/?token={server.token}").headers["set-cookie"]
        assert browser.get("/static/icon.svg").status_code == 200
        for host, status in ((socket.gethostname(), 401), ("steel.example", 403)):
            headers = {"Host": host, "Authorization": "Bearer wrong"}
            assert browser.get("/", headers=headers).status_code == status
        with pytest.raises(httpx2.TransportError):
            browser.get(f"http://localhost:{listening.port}/")
