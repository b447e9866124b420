"""Rows that sum up others, such as an average, and so are no samples."""

from collections.abc import Collection, Sequence

import polars as pl

from platctl.errors import listing
from platctl.ingest.sheet import TYPED, Sheet, texts
from platctl.ingest.spool import Piece

_WORDS = (
    r"(grand |sub-?|sous-)?total[se]?|sum|(zwischen|gesamt)?summe|gesamt(ergebnis)?|somme|somma"
    r"|summ?a|razem|celkem|toplam|итого|всего|сумма|合计|总计|小计|合計|합계"
    r"|ø|σ|average|avg|mean|mittelwert|durchschnitt|moyenne|m[eé]dia|promedio|gemiddelde|medelvärde"
    r"|średnia|průměr|ortalama|среднее|平均[值値]?|평균|median[ae]?|médiane|медиана"
    r"|m[ií]n(im(um|o)|imale?)?|m[aá]x(im(um|o)|imale?)?|massimo|мин(имум)?|макс(имум)?|最[大小][值値]?"
    r"|std?\.? ?dev|standard deviation|st(andard|d?\.? ?)abw(eichung)?|[ée]cart[ -]type"
    r"|desviación( estándar| típica)?|dev(\.|iazione) ?st(d|andard)?|标准差|標準偏差|count|anzahl"
)
SUMMARY = rf"(?i:{_WORDS})\.?(?i: values?| of \d+( \w+)?| \(.*\))? ?:?"
# A group's summary also names the group: S355 average.
_LABEL = rf"^\s*(\S*\d\S* )?{SUMMARY}( \S*\d\S*)?\s*$"
_LONGEST_FOOT = 12
_COLUMNS_COMPARED = 12


def skip_summaries(sheet: Sheet, keys: Sequence[str]) -> None:
    """`keys` are the headers of the key columns, the heat's first."""
    positions = [sheet.position(key) for key in keys]
    odd = (piece for piece in sheet.chunks if keys and not _is_keyed(piece, positions))
    found = {row for piece in odd for row in _labelled(piece(), positions)}
    found |= _computed(sheet, positions, found)
    if found:
        sheet.chunks = [_without(piece, found) for piece in sheet.chunks]
        sheet.rows -= len(found)
        sheet.lines_skipped += len(found)
        sheet.findings.add("summaries")
        sheet.notes.append(f"{sheet.place}: skipped as a summary: line {listing(sorted(found))}.")


def _without(piece: Piece, rows: Collection[int]) -> Piece:
    def fetch(*columns: str) -> pl.DataFrame:
        chunk = piece("row", *columns) if columns else piece()
        return chunk.filter(~pl.col("row").is_in(list(rows)))

    return fetch


def _is_keyed(piece: Piece, keys: list[str]) -> bool:
    """Whether each row's keys are single words with a digit, as no summary's are."""
    return all(cells.str.contains(r"^[^ ]*[0-9][^ ]*$").all() for cells in piece(*keys)[keys])


def _labelled(chunk: pl.DataFrame, keys: list[str]) -> list[int]:
    """Rows with a word like Average in place of their key, or anywhere if they have no key."""
    first, *others = (texts(chunk[key], key=True) for key in keys)
    found = first.str.contains(_LABEL).fill_null(False)
    keyless = first.is_null()
    for key in others:
        label = key.str.contains(f"^{SUMMARY}$").fill_null(False)
        # If a heat has no other row, its mean is all that the lab reports.
        found |= label & (first.is_null() | first.is_in(first.filter(~label).implode()))
        keyless &= key.is_null()
    ordinary = chunk.filter(~keyless & ~found)
    if ordinary.is_empty():
        return []
    for column in chunk.drop("row", "problem") if keyless.any() else ():
        is_usual = column.is_in(ordinary[column.name].implode())
        found |= keyless & column.str.contains(_LABEL) & ~is_usual
    return chunk["row"].filter(found).to_list()


def _computed(sheet: Sheet, keys: list[str], known: Collection[int]) -> set[int]:
    """The last rows that have no key like the others, and hold a statistic of those above."""
    if keys and _is_keyed(sheet.chunks[-1], keys[:1]):
        return set()
    last = _without(sheet.chunks[-1], known)().drop("problem")
    cells = pl.exclude("row")
    odd = ~pl.col(keys[0] if keys else "0").str.contains(r"\d")
    if not keys:
        odd |= pl.any_horizontal(cells.str.contains(_LABEL))
    tail = last.tail(_LONGEST_FOOT + 1)
    foot = tail.filter(odd.reverse().cum_min().reverse())
    if foot.height in (0, tail.height):
        return set()
    numeric = [c.name for c in foot.select(_number(cells)) if c.count() and c.name not in keys]
    numeric = numeric[:_COLUMNS_COMPARED]
    if len(numeric) < 2:
        return set()
    pieces = (_without(piece, {*known, *foot["row"]})(*numeric) for piece in sheet.chunks)
    body = pl.concat(chunk.select(_number(pl.col(numeric))) for chunk in pieces)
    # A label is a word that its column has nowhere else.
    usual = last.head(-foot.height)
    words = foot.select(
        pl.any_horizontal(
            pl.col(name).str.contains(r"^\D*[^\d\s]\D*$")
            & ~pl.col(name).is_in(usual[name].implode())
            for name in foot.drop("row").columns
        )
    )
    return {
        row["row"]
        for row, labelled in zip(foot.iter_rows(named=True), words.to_series(), strict=True)
        if _is_statistic(row, body, labelled=labelled)
    }


def _is_statistic(row: dict[str, str], body: pl.DataFrame, *, labelled: bool) -> bool:
    """A row without a label may be a test that happens to lie in the middle, so only sums count."""
    written = pl.DataFrame({name: [row[name]] for name in body.columns})
    values = written.select(_number(pl.all())).row(0, named=True)
    stated = {name: v for name, v in values.items() if v is not None and body[name].count() > 1}
    if len(stated) < 2 or not any(stated.values()):
        return False
    cells = pl.col(list(stated))
    statistics = [cells.sum()]
    if labelled and body.select(cells).n_unique() > 2:
        statistics += [cells.mean(), cells.median(), cells.min(), cells.max(), cells.count()]
        statistics += [cells.std(), cells.std(ddof=0), cells.max() - cells.min()]
    return any(
        all(_rounds_to(exact, stated[name], row[name]) for name, exact in found.items())
        for found in (body.select(statistic).row(0, named=True) for statistic in statistics)
    )


def _rounds_to(exact: float, value: float, written: str) -> bool:
    decimals = len(written.strip(" %").replace(",", ".").partition(".")[2])
    return abs(exact - value) <= max(0.51 * 10**-decimals, 1e-3 * abs(value))


def _number(cells: pl.Expr) -> pl.Expr:
    return cells.str.strip_chars(f" %{TYPED}").str.replace(",", ".").cast(pl.Float64, strict=False)
