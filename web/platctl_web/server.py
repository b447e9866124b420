"""Answering on a port, until the server is stopped."""

import asyncio
import socket
from urllib.parse import quote

import uvicorn

import platctl
from platctl_web.app import app_of
from platctl_web.guard.gate import Gate
from platctl_web.guard.keys import Keys
from platctl_web.guard.listener import Listener
from platctl_web.shell.workbench import Workbench

_GRACE_SECONDS = 15  # for the requests that are being answered when the server is stopped
_WAITING_SECONDS = 1  # of those, for the store
_IDLE_SECONDS = 75  # longer than a proxy keeps a connection, so that it is the one to close it
_HEAD_BYTES = 2**20  # an address may hold a long query


class Server:
    """On this machine alone, unless a `listener` is given. It listens from the start."""

    def __init__(
        self, store: platctl.Store, port: int = 0, *, listener: Listener | None = None
    ) -> None:
        self._listener = listener = listener or Listener(port=port)
        self._keys = Keys(store, listener.token)
        self.token, self.origin = listener.token, listener.origin
        self.address = self._address(self.token)
        self.workbench = Workbench(store)
        self.app = app_of(self.workbench)
        config = uvicorn.Config(
            Gate(self.app, listener, self._keys),
            lifespan="on",
            ws="none",
            log_config=None,
            access_log=False,
            proxy_headers=False,
            server_header=False,
            timeout_keep_alive=_IDLE_SECONDS,
            timeout_graceful_shutdown=_GRACE_SECONDS,
            h11_max_incomplete_event_size=_HEAD_BYTES,
        )
        config.load()
        config.ssl = listener.tls
        self._server = _Uvicorn(config, self.workbench)

    def single_use_address(self) -> str:
        """For a browser's command line, which the machine's other users can read."""
        return self._address(self._keys.ticket())

    def run(self) -> None:
        try:
            with self._listener:
                self._server.run([self._listener.socket])
        finally:  # a second Ctrl+C skips the app's own ending
            self.workbench.close()
            self._keys.close()

    def stop(self) -> None:
        self._server.should_exit = True

    def _address(self, token: str) -> str:
        return f"{self._listener.public_origin}/?token={quote(token, safe='', errors='replace')}"


class _Uvicorn(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, workbench: Workbench) -> None:
        super().__init__(config)
        self._workbench = workbench

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """Jobs go first: the last requests may be waiting for the store that one of them holds.

        Where another program holds it, they are answered in time, and told that nothing was stored.
        """
        for job in self._workbench.jobs.open():
            job.cancel()
        asyncio.get_running_loop().call_later(_WAITING_SECONDS, self._workbench.store.stop_waiting)
        await super().shutdown(sockets)
