"""Throw-away database servers on the loopback address."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from pathlib import Path

import psycopg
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


@pytest.fixture(scope="session")
def postgres_server():
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    initdb, pg_ctl = program("initdb", *debian), program("pg_ctl", *debian)
    # PostgreSQL refuses to run as root.
    user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None
    port = free_port()
    with tempfile.TemporaryDirectory() as folder:
        if user:
            shutil.chown(folder, user)

        def call(*command):
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        call(initdb, "-D", "data", "-U", "postgres", "-A", "trust", "-E", "UTF8", "--no-sync")
        settings = f"-p {port} -h 127.0.0.1 -k {folder} -c fsync=off"
        call(pg_ctl, "-D", "data", "-l", "log", "-o", settings, "-w", "start")
        yield f"postgresql://postgres@127.0.0.1:{port}"
        call(pg_ctl, "-D", "data", "-m", "immediate", "stop")


@pytest.fixture
def new_postgres_url(postgres_server):
    """Makes empty databases."""

    def create():
        name = f"test_{uuid.uuid4().hex}"
        with psycopg.connect(f"{postgres_server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{postgres_server}/{name}"

    return create


@pytest.fixture
def postgres_url(new_postgres_url):
    return new_postgres_url()
