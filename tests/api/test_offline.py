"""The product talks to the user's databases, and to nothing else."""

import socket
import sys

import pytest

from fixtures.offline import connections_tried, files_left, run_offline


def test_the_demo_tries_no_connection_and_writes_no_device_id(demo_run):
    assert "predict" in demo_run.printed
    assert connections_tried(demo_run.folder) == []
    left = files_left(demo_run.folder)
    assert [name for name in left if not name.startswith(".cache/matplotlib/fontlist")] == []


def test_a_native_librarys_connection_would_be_noted_and_refused(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        port = listener.getsockname()[1]
        through_libpq = (
            "import pathlib, psycopg; (pathlib.Path.home() / 'id').touch();"
            f" psycopg.connect(host='127.0.0.1', port={port}, connect_timeout=2)"
        )
        run_offline([sys.executable, "-c", through_libpq], tmp_path)
        assert f"htons({port})" in connections_tried(tmp_path)[0]
        assert files_left(tmp_path) == ["id"]
        listener.setblocking(False)
        with pytest.raises(BlockingIOError):
            listener.accept()
