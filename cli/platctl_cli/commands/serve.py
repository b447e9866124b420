"""`platctl serve`"""

import os
import signal
import sys
import webbrowser
from pathlib import Path
from threading import Thread
from typing import Annotated

import typer

from platctl_cli import output
from platctl_cli.options import option, store_made_if_missing

app = typer.Typer()

_TEAM = "For a team"


@app.command()
def serve(
    context: typer.Context,
    port: Annotated[
        int | None,
        option("--port N", "The port to listen on. 0 is any.", default="8140, else a free one"),
    ] = None,
    no_browser: Annotated[bool, option("--no-browser", "Do not open the browser.")] = False,
    host: Annotated[
        str,
        option("--host ADDRESS", "Where to listen. 0.0.0.0 or :: is everywhere.", _TEAM),
    ] = "127.0.0.1",
    certificate: Annotated[
        Path | None, option("--certificate FILE", "Speak HTTPS, with this PEM file.", _TEAM)
    ] = None,
    key: Annotated[
        Path | None,
        option("--key FILE", "The certificate's private key, unless that file holds it.", _TEAM),
    ] = None,
    behind_proxy: Annotated[
        bool, option("--behind-proxy", "A proxy in front of the server speaks HTTPS.", _TEAM)
    ] = False,
    allow_host: Annotated[
        list[str] | None,
        option("--allow-host NAME", "Also answer to this name, such as the proxy's.", _TEAM),
    ] = None,
) -> None:
    """Open the workbench in a browser, and answer other programs.

    It makes an empty store where there is none. Its own token is PLATCTL_TOKEN, or else a new one
    at each start. `platctl tokens` lets others in.

    platctl serve
    platctl serve --host 0.0.0.0 --certificate server.pem --key server.key --no-browser
    platctl serve --behind-proxy --allow-host steel.example.com --no-browser
    """
    # Before NumPy loads. Its idle threads would spin on the core that the browser draws with.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    from platctl_web.guard.listener import Listener
    from platctl_web.server import Server

    # A worker would look for Python's own modules in the current folder first.
    os.environ["PYTHONSAFEPATH"] = "1"
    # First, so that a refused option leaves no new store behind.
    with Listener(host, port, certificate, key, behind_proxy, allow_host or ()) as listener:
        store = store_made_if_missing(context)
        server = Server(store, listener=listener)
        for ending in (signal.SIGINT, signal.SIGTERM):
            signal.signal(ending, lambda *_: server.stop())
        for text in listener.notes:
            output.note(text)
        output.note(f"The workbench for {store.label} is at this address. Ctrl+C stops it.")
        if listener.token_was_given:  # a service's output is a log
            output.write(f"{listener.public_origin}/", "bold")
            output.note("Sign in with PLATCTL_TOKEN, or with a named token.")
        else:
            output.write(server.address, "bold")
        if not no_browser and _has_a_screen():
            Thread(target=webbrowser.open, args=[server.single_use_address()], daemon=True).start()
        server.run()
    output.note("Stopped.")


def _has_a_screen() -> bool:
    """Without one, a text browser would take over the terminal."""
    signs = "DISPLAY", "WAYLAND_DISPLAY", "BROWSER"
    return sys.platform in ("win32", "darwin") or any(map(os.environ.get, signs))
