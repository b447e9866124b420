"""The rows of a frozen dataset."""

from dataclasses import dataclass

from sqlalchemy import Connection, select

from platctl.store.tables.datasets import dataset_parameter


@dataclass(frozen=True)
class ParameterFate:
    """Why a parameter became an input, or did not."""

    reason: str
    detail: str
    partners: list[str]


def parameter_fates(connection: Connection, dataset_id: int) -> dict[str, ParameterFate]:
    query = select(*dataset_parameter.c["parameter", "reason", "detail", "partners"])
    rows = connection.execute(query.filter_by(dataset_id=dataset_id).order_by("position"))
    return {name: ParameterFate(*fate) for name, *fate in rows}
