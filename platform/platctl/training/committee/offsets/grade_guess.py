"""The grade of a row that states none, guessed from its inputs by linear discriminants."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from platctl.datasets.grades_and_times import grades_of
from platctl.datasets.table import Table
from platctl.numerics.arrays import Floats
from platctl.numerics.by_heat import votes
from platctl.registry.offsets import DOUBT_PER_VARIANCE, Grades
from platctl.registry.standardised_columns import Columns
from platctl.training.onnx.graph import Tensor, evaluate, write_columns

_FAR = 6.0  # standard deviations
_LEAST_RIDGE = 0.003


@dataclass(frozen=True, eq=False)
class GradeGuess:
    columns: Columns
    weights: Floats  # (columns, grades)
    biases: Floats  # (grades,)

    @classmethod
    def of(cls, table: Table, columns: Columns) -> Self:
        known = (grade := grades_of(table)[1]) >= 0
        weights, grade = votes(table.heats)[known], grade[known]
        z = columns.standardised(table.x if known.all() else table.x[known])
        z.clip(-_FAR, _FAR, out=z)
        heats = np.bincount(grade, weights)
        centres = np.column_stack([np.bincount(grade, weights * each) / heats for each in z.T])
        for column, own in zip(z.T, centres.T, strict=True):
            column[:] = (column - own[grade]) * np.sqrt(weights)
        ridge = _LEAST_RIDGE + (z.shape[1] / heats.sum()) ** 2
        spread = z.T @ z / heats.sum() + ridge * np.eye(z.shape[1])
        slopes = np.linalg.solve(spread, centres.T)
        return cls(columns, slopes, np.log(heats) - (centres.T * slopes).sum(axis=0) / 2)

    def write(self, inputs: Tensor) -> Tensor:
        """(rows, grades): the chance of each."""
        z = write_columns(self.columns, inputs).clip(-_FAR, _FAR)
        return (z @ self.weights + self.biases).apply("Softmax", axis=1)

    def judged(self, table: Table, grades: Grades) -> Grades:
        """With the doubt that wrong guesses on these samples call for."""
        shares = evaluate(table.x, lambda inputs: {"shares": self.write(inputs)})["shares"]
        guessed, grade = shares @ grades.offsets, grades_of(table)[1]
        admitted = shares @ grades.offsets**2 - guessed**2
        excess = ((grades.offsets[grade] - guessed) ** 2 - admitted)[grade >= 0].mean(axis=0)
        return replace(grades, guess_doubt=np.maximum(excess, 0) * DOUBT_PER_VARIANCE)
