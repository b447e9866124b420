"""A proposal as a manager reads it, on its way to the page and the store."""

from dataclasses import dataclass, field, replace

import numpy as np
import polars as pl

from platctl.decisions.practice.proposals.sheet import evidence, terms, unknowns
from platctl.decisions.practice.proposals.sheet.grounds import Grounds, grounds_of
from platctl.decisions.practice.proposals.sheet.trial import trial_lines
from platctl.notebook import as_html
from platctl.numerics.arrays import Floats
from platctl.numerics.threads import one_blas_thread
from platctl.progress import Progress
from platctl.store.analyses.proposals import Adoption
from platctl.store.analyses.runs import Receipt, Run, save_answers
from platctl.store.connection import Store


@dataclass(frozen=True, eq=False)
class ProposalSheet:
    """One proposal, to sign. Each list holds sentences.

    Attributes:
        rows: For each varied parameter: `start_value`, `value`, `scatter`, `price` and
            `own_saving`; and the whole proposal's `saving`, `yearly_saving` and chances.
        objections: What has changed since the search, so that its figures may no longer hold.
        results: Each property's limits, what is expected `now`, and what is `predicted` after.
        nearest: The tested heats that were made nearest to it.
        made: For each parameter that is to change, its value in every heat of this steel.
        adoption: The record of this very proposal, if it was adopted.
    """

    run_id: int
    rank: int
    steel: str
    change: str
    rows: pl.DataFrame
    saving: float | None
    tonnage: float | None
    yearly_saving: float | None
    present_chance: float | None
    chance: float | None
    objections: list[str]
    money: list[str]
    risk: list[str]
    results: pl.DataFrame
    evidence: list[str]
    nearest: pl.DataFrame
    unknowns: list[str]
    trial: list[str]
    made: dict[str, Floats]
    adoption: Adoption | None
    simulated: bool
    receipt: Receipt = field(default_factory=Receipt)

    @property
    def title(self) -> str:
        return f"Proposal for {self.steel}"

    def _repr_html_(self) -> str:
        opening = [self.title, *["Simulated data."] * self.simulated, self.change]
        rest = *self.objections, *self.money, *self.risk, *self.evidence, *self.unknowns
        return as_html(self.rows, [*opening, *rest, *self.trial])


def sheet_of(
    store: Store, run_id: int, rank: int, tonnage: float | None, save: bool, progress: Progress
) -> ProposalSheet:
    with one_blas_thread():
        with store.reading() as connection:
            grounds = grounds_of(connection, run_id, rank, progress)
        sheet = _sheet(grounds, tonnage, trial_lines(store, grounds, progress))
    if not save:
        return sheet
    return replace(sheet, receipt=save_answers(store, [_run(sheet, grounds)], progress))


def _sheet(grounds: Grounds, tonnage: float | None, trial: list[str]) -> ProposalSheet:
    proposal = grounds.proposal
    records = (each.adoption for each in reversed(grounds.adopted))
    own = next((r for r in records if (r.run_id, r.rank) == (proposal.run_id, proposal.rank)), None)
    tonnage = tonnage or (own.tonnage if own else None)
    yearly = None if proposal.saving is None or not tonnage else proposal.saving * tonnage
    rows = terms.change_table(grounds, yearly)
    made = dict(zip(proposal.moves["parameter"], grounds.made.T, strict=True))
    return ProposalSheet(
        *(proposal.run_id, proposal.rank, proposal.steel, terms.change_text(rows), rows),
        *(proposal.saving, tonnage, yearly, proposal.present_chance, proposal.chance),
        objections=list(unknowns.objections(grounds)),
        money=[*terms.goal_lines(grounds), *terms.money_lines(proposal, tonnage)],
        risk=list(terms.risk_lines(grounds)),
        results=terms.expected_results(grounds),
        evidence=list(evidence.evidence_lines(grounds)),
        nearest=evidence.nearest_heats(grounds),
        unknowns=list(unknowns.unknown_lines(grounds)),
        trial=trial,
        made={n: made[n][~np.isnan(made[n])] for n in rows["parameter"] if n in made},
        adoption=own,
        simulated=grounds.steel.history.simulated,
    )


def _run(sheet: ProposalSheet, grounds: Grounds) -> Run:
    texts = {
        "change": [sheet.change],
        "unknowns": [*sheet.objections, *sheet.unknowns],
        **{name: getattr(sheet, name) for name in ("money", "risk", "evidence", "trial")},
    }
    page = {"proposal_run_id": sheet.run_id, "rank": sheet.rank}
    page |= {name: getattr(sheet, name) for name in ("tonnage", "yearly_saving")}
    row = page | {name: "\n".join(lines) for name, lines in texts.items()}
    about = {"proposal_run": sheet.run_id, "rank": sheet.rank, "grade": grounds.proposal.grade}
    settings = grounds.steel.history.settings | about
    frames = {"proposal_page": pl.DataFrame([row])}
    return Run(grounds.proposal.model.id, "proposal_page", settings, frames)
