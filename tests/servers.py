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
    """A folder, and the user who owns it: neither server runs as root."""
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


def new_database(server):
    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{server}/{name}"


@pytest.fixture(scope="session")
def postgres_server():
    with running_postgres() as server:
        yield server


@pytest.fixture
def new_postgres_url(postgres_server):
    """Makes empty databases."""
    return lambda: new_database(postgres_server)


@pytest.fixture
def postgres_url(new_postgres_url):
    return new_postgres_url()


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
                _wait_for_mariadb(server, port)
                yield port
            finally:
                server.kill()


def _wait_for_mariadb(server, port):
    for _ in range(600):
        assert server.poll() is None, "MariaDB did not start"
        try:
            return pymysql.connect(host="127.0.0.1", port=port, user="root").close()
        except pymysql.OperationalError:
            time.sleep(0.1)
    raise TimeoutError("MariaDB did not answer")


@pytest.fixture
def mariadb_url(mariadb_port):
    name = f"test_{uuid.uuid4().hex}"
    with pymysql.connect(host="127.0.0.1", port=mariadb_port, user="root") as connection:
        connection.query(f"CREATE DATABASE {name} CHARACTER SET utf8mb4")
    return f"mariadb://root@127.0.0.1:{mariadb_port}/{name}"
