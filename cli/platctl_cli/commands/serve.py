"""`platctl serve`"""

from typing import Annotated

import typer

import platctl
from platctl_cli import output
from platctl_cli.options import option

app = typer.Typer()


@app.command()
def serve(
    context: typer.Context,
    port: Annotated[int, option("--port N", "The port to listen on.")] = 8140,
    no_browser: Annotated[bool, option("--no-browser", "Do not open the browser.")] = False,
) -> None:
    """Open the workbench in a browser, and answer other programs.

    platctl serve
    """
    from platctl_web.server import Server

    server = Server(platctl.open_store(context.obj, create=True), port=port)
    output.write(server.address)
    server.run()
