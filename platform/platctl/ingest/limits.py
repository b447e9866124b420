"""How much ingest takes in, and how much it holds in memory at a time."""

from platctl.errors import Code, PlatctlError

FILE_BYTES = 1024**3
UNPACKED_WORKBOOK_BYTES = 2 * 1024**3
COLUMNS = 5000
CHUNK_CELLS = 500_000


def rows_per_chunk(columns: int) -> int:
    # A row costs about as much as four cells, which counts where rows are narrow.
    return max(1, CHUNK_CELLS // (columns + 4))


def check_columns(place: str, count: int) -> None:
    if count > COLUMNS:
        raise PlatctlError(
            f"{place} has {count:,} columns, and the limit is {COLUMNS:,}.",
            "Export fewer, or as tag and value rows.",
            code=Code.TOO_LARGE,
            place=place,
        )
