"""Optuna, which proposes each trial's settings from the scores so far."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Lock
from typing import Any

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution
from optuna.exceptions import StorageInternalError
from optuna.trial import FrozenTrial, TrialState
from sqlalchemy.exc import SQLAlchemyError

from platctl.errors import PlatctlError
from platctl.training.recipes import Span

_RANDOM_TRIALS = 5


class Study:
    """Trials go by our numbers, from 1, so that one that died is given its settings again.

    The caller sees to it that only one process works on a number at a time.
    """

    def __init__(
        self,
        name: str,
        database: tuple[str, dict[str, Any]],
        label: str,
        space: dict[str, Span],
        defaults: dict[str, Any],
        seed: int,
    ) -> None:
        self._label, self._defaults, self._seed, self._turn = label, defaults, seed, Lock()
        self._space = {name: _distribution(span, defaults[name]) for name, span in space.items()}
        with self._guarded():
            storage = optuna.storages.RDBStorage(database[0], engine_kwargs=database[1])
            self._study = optuna.create_study(
                storage=storage, study_name=name, direction="minimize", load_if_exists=True
            )

    def propose(self, number: int) -> dict[str, Any]:
        """Every setting of this trial. The first has the defaults."""
        with self._guarded():
            if known := self._find(number):
                return self._defaults | known.params
            if number == 1:
                self._add(number, self._defaults)
                return self._defaults
            seed = int(np.random.default_rng([self._seed, number]).integers(2**31))
            self._study.sampler = optuna.samplers.TPESampler(
                n_startup_trials=_RANDOM_TRIALS, seed=seed
            )
            trial = self._study.ask(self._space)
            trial.set_user_attr("number", number)
            return self._defaults | trial.params

    def tell(self, number: int, settings: dict[str, Any], score: float | None) -> None:
        """May be repeated. A trial that diverged counts as pruned, which the sampler shuns."""
        with self._guarded():
            trial = self._find(number) or self._add(number, settings)
            if not trial.state.is_finished():
                state = TrialState.PRUNED if score is None else TrialState.COMPLETE
                self._study.tell(trial.number, score, state, skip_if_finished=True)

    def _find(self, number: int) -> FrozenTrial | None:
        trials = self._study.get_trials(deepcopy=False)
        return next((trial for trial in trials if trial.user_attrs.get("number") == number), None)

    def _add(self, number: int, settings: dict[str, Any]) -> FrozenTrial:
        self._study.add_trial(
            optuna.trial.create_trial(
                state=TrialState.RUNNING,
                params={name: settings[name] for name in self._space},
                distributions=self._space,
                user_attrs={"number": number},
            )
        )
        added = self._find(number)
        assert added
        return added

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._turn:
            verbosity = optuna.logging.get_verbosity()
            optuna.logging.set_verbosity(optuna.logging.ERROR)
            try:
                yield
            # The RuntimeError is for tables that another version of Optuna made.
            except (SQLAlchemyError, StorageInternalError, RuntimeError) as error:
                cause = str(getattr(error, "orig", error)).strip().splitlines()[0].rstrip(". ")
                raise PlatctlError(
                    f"Optuna cannot use {self._label}: {cause}. Run the command again. If it fails"
                    " again, delete that scratch storage; finished trials are safe in the store."
                ) from error
            finally:
                optuna.logging.set_verbosity(verbosity)


def _distribution(span: Span, default: float) -> BaseDistribution:
    low, high = min(span.low, default), max(span.high, default)
    if span.whole:
        return IntDistribution(int(low), int(high), log=span.log)
    return FloatDistribution(low, high, log=span.log)
