"""`platctl window`."""

import typer

app = typer.Typer()


@app.command()
def window() -> None:
    """To be built."""
