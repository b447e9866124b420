"""`platctl trials`."""

import typer

app = typer.Typer()


@app.command()
def trials() -> None:
    """To be built."""
