"""Rows that sum up others, such as an average, and so are no samples.

A word like Average settles it where it takes the place of a heat number. Anywhere else it may be
an operator called Max, and an unknown word may be a heat's name, so there the numbers decide.
"""

from collections.abc import Collection, Sequence

import polars as pl

from platctl.errors import listing
from platctl.ingest.readers.layout.row_statistics import labels_of_statistics
from platctl.ingest.sheet import Sheet, texts
from platctl.ingest.spool import Piece

# Nobody and nothing is called so.
_TOTALS = (
    r"(grand |sub-?|sous-)?total[se]?|sum|(zwischen|gesamt)?summe|gesamt(ergebnis)?|somme|somma"
    r"|summ?a|razem|celkem|toplam|итого|всего|сумма|合计|总计|小计|合計|합계"
    r"|std?\.? ?dev|standard deviation|count|anzahl"
)
_WORDS = _TOTALS + (
    r"|ø|σ|average|avg|mean|mittelwert|durchschnitt|moyenne|m[eé]dia|promedio|gemiddelde|medelvärde"
    r"|średnia|průměr|ortalama|среднее|平均[值値]?|평균|median[ae]?|médiane|медиана"
    r"|m[ií]n(im(um|o)|imale?)?|m[aá]x(im(um|o)|imale?)?|massimo|мин(имум)?|макс(имум)?|最[大小][值値]?"
    r"|st(andard|d?\.? ?)abw(eichung)?|[ée]cart[ -]type"
    r"|desviación( estándar| típica)?|dev(\.|iazione) ?st(d|andard)?|标准差|標準偏差"
)
_ENDING = r"\.?(?i: values?| of \d+( \w+)?| \(.*\))? ?:?"
TOTAL, SUMMARY = (f"(?i:{words}){_ENDING}" for words in (_TOTALS, _WORDS))
# A group's summary also names the group: S355 average.
_LABEL = rf"^\s*(\S*\d\S* )?{SUMMARY}( \S*\d\S*)?\s*$"
# In place of a heat number, these also mark a row of limits or aims.
_LIMITS = r"spec(ification)?|limits?|[lu][sc]l|target|aim|soll(wert)?|vorgabe|cible|норма"
_WITHIN = rf"(?i)(^|\s|\p{{Han}})({_WORDS}|{_LIMITS})($|[\s.:])"
_CODE = r"^([^ ]*|(?i:min|max|ø) )[0-9][^ ]*$"
_WORD = r"^\D*\p{L}\D*$"
_LONGEST_FOOT = 12


def skip_summaries(sheet: Sheet, keys: Sequence[str]) -> None:
    """`keys` are the headers of the key columns, the heat's first."""
    positions = [sheet.position(key) for key in keys]
    pieces = [piece for piece in sheet.chunks if not _is_keyed(piece, positions)]
    if not pieces:
        return
    coded = _holds_codes(sheet.chunks[0], (positions or ["0"])[0])
    odd = pl.concat(_odd_rows(piece(), positions, coded=coded) for piece in pieces)
    if odd.height and (found := _summaries(sheet, odd, positions)):
        sheet.chunks = [_without(piece, found) for piece in sheet.chunks]
        sheet.rows -= len(found)
        sheet.lines_skipped += len(found)
        sheet.findings.add("summaries")
        sheet.notes.append(f"{sheet.place}: skipped as a summary: line {listing(found)}.")


def _without(piece: Piece, rows: Collection[int]) -> Piece:
    def fetch(*columns: str) -> pl.DataFrame:
        chunk = piece("row", *columns) if columns else piece()
        return chunk.filter(~pl.col("row").is_in(list(rows)))

    return fetch


def _is_keyed(piece: Piece, keys: list[str]) -> bool:
    """Whether each row's keys are codes, and none starts with a word like Average."""
    cells = piece(*{"0", *keys})
    coded = all(cells[key].str.contains(_CODE).all() for key in keys)
    return bool(keys) and coded and not cells["0"].str.contains(_LABEL).any()


def _holds_codes(piece: Piece, column: str) -> bool:
    """Whether a word stands out in a column, since its cells have digits."""
    names = texts(piece(column)[column], key=True).drop_nulls().unique()
    with_digit = names.str.contains(r"\d")
    return with_digit.sum() >= max(1, (~with_digit & ~names.str.contains(_WITHIN)).sum())


def _odd_rows(chunk: pl.DataFrame, keys: list[str], *, coded: bool) -> pl.DataFrame:
    """Rows that have a `label`, or no key. Without key columns, the first stands in for them.

    `known` says that the label is a word like Average, `leads` that it takes the key's place, and
    `sure` that the row can be nothing but a summary.
    """
    lead, *others = keys or ["0"]
    name = texts(chunk[lead], key=True)
    is_word = (name.str.contains(_WORD) & coded).fill_null(False)
    leads = (name.str.contains(_LABEL) & ~name.str.contains(_CODE)).fill_null(False)
    leads |= is_word & name.str.contains(_WITHIN)
    sure, keyless = leads & coded, name.is_null()
    for key in (texts(chunk[other], key=True) for other in others):
        is_label = key.str.contains(f"^{SUMMARY}$").fill_null(False)
        # If a heat has no other row, its mean is all that the lab reports.
        has_others = name.is_in(name.filter(~is_label).implode())
        # Among samples that are all named by words, one such word is a name too.
        is_worded = key.filter(~is_label).str.contains(r"^\D{3,}$").all() and is_label.sum() == 1
        sure |= is_label & (name.is_null() | (has_others & (not is_worded)))
        keyless &= key.is_null()
    known, unknown = [pl.when(leads).then(name)], [pl.when(is_word).then(name)]
    some_keyless = keyless.any() and not keyless.all()
    for cells in chunk.drop("row", "problem", lead):
        if keys and cells.name != "0" and not some_keyless:
            continue
        is_label = cells.str.contains(_LABEL)
        if cells.name == "0" or not keys:
            known.append(pl.when(is_label).then(cells))
        if some_keyless:
            stands_out = keyless & ~cells.is_in(cells.filter(~keyless & ~sure).implode())
            sure |= stands_out & is_label & bool(keys)
            unknown.append(pl.when(stands_out & cells.str.contains(_WORD)).then(cells))
    label = pl.coalesce(*known, *unknown)
    rows = chunk.select(
        "row", label=label, known=pl.coalesce(known).is_not_null(), leads=leads, sure=sure
    )
    return rows.filter(pl.col("label").is_not_null() | pl.col("sure") | name.is_null())


def _summaries(sheet: Sheet, odd: pl.DataFrame, keys: list[str]) -> list[int]:
    """The foot is the odd rows that end the table. Elsewhere, a row needs a label."""
    last = pl.concat(piece("row")["row"] for piece in sheet.chunks[-2:]).tail(_LONGEST_FOOT + 1)
    foot = last.filter(last.is_in(odd["row"].implode()).reverse().cum_min().reverse())
    in_foot = pl.col("row").is_in(foot.implode()) & (len(foot) < len(last))
    label, sure = pl.col("label"), pl.col("sure")
    odd = odd.filter(label.is_not_null() | sure | in_foot).with_columns(
        sure=sure | (pl.col("leads") & in_foot.all().over("label")),
        label=label.fill_null(pl.col("row").cast(pl.String)),
        bare=label.is_null(),
    )
    odd = odd.with_columns(sure | label.is_in(labels_of_statistics(sheet, odd, keys)))
    # Below an average come figures such as Cpk, which cannot be worked out from the rows.
    follows = (sure & in_foot).cum_max() & ~pl.col("bare")
    return odd.filter(sure | label.is_in(label.filter(follows).implode()))["row"].to_list()
