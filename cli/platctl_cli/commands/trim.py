"""`platctl trim`."""

import typer

app = typer.Typer()


@app.command()
def trim() -> None:
    """To be built."""
