"""`platctl proposals`."""

import typer

app = typer.Typer()


@app.command()
def proposals() -> None:
    """To be built."""
