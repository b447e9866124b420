"""Listening on a port, until the server is stopped."""

import os
import secrets
import socket

import uvicorn

import platctl
from platctl_web.app import app_of
from platctl_web.guard.gate import Gate
from platctl_web.shell.workbench import Workbench


class Server:
    def __init__(self, store: platctl.Store, host: str = "127.0.0.1", port: int = 0) -> None:
        self.token = os.environ.get("PLATCTL_TOKEN") or secrets.token_urlsafe(32)
        self._socket = socket.create_server((host, port))
        self.origin = f"http://{host}:{self._socket.getsockname()[1]}"
        self.address = f"{self.origin}/?token={self.token}"
        self.workbench = Workbench(store)
        self.app = app_of(self.workbench)
        config = uvicorn.Config(Gate(self.app, self.token), log_config=None, access_log=False)
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True
