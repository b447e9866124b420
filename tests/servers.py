"""Throw-away database servers on the loopback address."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
import uuid
from contextlib import contextmanager
from pathlib import Path

import psycopg
import pymysql
import pytest
from sqlalchemy import make_url


def program(name, *folders):
    """A server's program. Without it a test is skipped, except in CI, which installs them all."""
    found = shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    if not found:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return found


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@contextmanager
def server_folder():
    """A folder, and the user who owns it: no server runs as root."""
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)
        yield folder, user


@contextmanager
def running_postgres():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    initdb, pg_ctl = program("initdb", *debian), program("pg_ctl", *debian)
    port = free_port()
    with server_folder() as (folder, user):

        def call(*command):
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        call(initdb, "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync")
        settings = f"-p {port} -h 127.0.0.1 -k {folder} -c fsync=off"
        call(pg_ctl, "-D", "data", "-l", "log", "-o", settings, "-w", "start")
        try:
            yield f"postgresql://postgres@127.0.0.1:{port}"
        finally:
            call(pg_ctl, "-D", "data", "-m", "immediate", "stop")


def new_database(server, encoding=None):
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        other = f"ENCODING '{encoding}' LOCALE 'C' TEMPLATE template0" if encoding else ""
        connection.execute(f"CREATE DATABASE {name} {other}")
    return f"{server}/{name}"


@pytest.fixture(scope="session")
def postgres_server():
    with running_postgres() as server:
        yield server


@pytest.fixture
def new_postgres_url(postgres_server):
    """Makes empty databases."""
    return lambda encoding=None: new_database(postgres_server, encoding)


@pytest.fixture
def postgres_url(new_postgres_url):
    return new_postgres_url()


@contextmanager
def behind_pgbouncer(url, mode):
    """The same database, through a PgBouncer in this pool mode."""
    server, port = make_url(url), free_port()
    settings = f"""
[databases]
* = host=127.0.0.1 port={server.port} user={server.username}
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = {mode}
"""
    with server_folder() as (folder, user):
        Path(folder, "pgbouncer.ini").write_text(settings)
        command = [program("pgbouncer", "/usr/sbin"), "--quiet", "pgbouncer.ini"]
        with subprocess.Popen(command, user=user, cwd=folder) as pooler:
            try:
                _wait_for(pooler, lambda: socket.create_connection(("127.0.0.1", port)))
                yield server.set(port=port).render_as_string()
            finally:
                pooler.kill()


@pytest.fixture(scope="session")
def mariadb_port():
    install, daemon = program("mariadb-install-db"), program("mariadbd", "/usr/sbin")
    port = free_port()
    with server_folder() as (folder, user):
        common = ["--no-defaults", f"--datadir={folder}/data", "--innodb-log-file-size=4M"]
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        setup = [install, *common, "--auth-root-authentication-method=normal", "--skip-test-db"]
        subprocess.run(setup, user=user, cwd=folder, check=True, **quiet)
        place = [f"--port={port}", "--bind-address=127.0.0.1", f"--socket={folder}/socket"]
        with subprocess.Popen([daemon, *common, *place], user=user, cwd=folder, **quiet) as server:
            try:
                _wait_for(server, lambda: pymysql.connect(host="127.0.0.1", port=port, user="root"))
                yield port
            finally:
                server.kill()


def _wait_for(server, connect):
    for _ in range(600):
        assert server.poll() is None, f"{server.args[0]} did not start"
        try:
            return connect().close()
        except (OSError, pymysql.OperationalError):
            time.sleep(0.1)
    raise TimeoutError(f"{server.args[0]} did not answer")


@pytest.fixture
def mariadb_url(mariadb_port):
    name = f"test_{uuid.uuid4().hex}"
    with pymysql.connect(host="127.0.0.1", port=mariadb_port, user="root") as connection:
        connection.query(f"CREATE DATABASE {name} CHARACTER SET utf8mb4")
    return f"mariadb://root@127.0.0.1:{mariadb_port}/{name}"
