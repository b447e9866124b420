"""Optuna, which proposes each trial's settings from the scores so far."""

import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from threading import Lock
from typing import Any

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, FloatDistribution, IntDistribution
from optuna.exceptions import StorageInternalError, UpdateFinishedTrialError
from optuna.trial import FrozenTrial, TrialState

from platctl.store.models.search_scratch import scratch_database, scratch_failures
from platctl.training.quiet import quiet
from platctl.training.recipes import Span
from platctl.tuning.search import Search

_RANDOM_TRIALS = 5
_opening = Lock()


class Study:
    """Trials go by our numbers, from 1, so that one that died is given its settings again.

    The caller sees to it that only one process works on a number at a time.
    """

    def __init__(self, search: Search) -> None:
        self._store, self._seed, self._defaults = search.store, search.seed, search.space.defaults
        self._space = {
            name: _distribution(span, self._defaults[name])
            for name, span in search.space.spans.items()
        }
        url, options = scratch_database(search.store)
        with self._guarded():
            storage = _storage(url, options)
            self._study = optuna.create_study(
                storage=storage, study_name=search.digest, direction="minimize", load_if_exists=True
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
                with suppress(UpdateFinishedTrialError):  # another worker was telling it too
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
        # The RuntimeError is for tables that another version of Optuna made.
        with quiet(), scratch_failures(self._store, StorageInternalError, RuntimeError):
            yield


def _storage(url: str, options: dict[str, Any]) -> optuna.storages.RDBStorage:
    """Optuna sets the level of Alembic's log as it opens one, which is the caller's to set."""
    with _opening, ExitStack() as afterwards:
        log = logging.getLogger("alembic")
        afterwards.callback(log.setLevel, log.level)
        return optuna.storages.RDBStorage(url, engine_kwargs=options)


def _distribution(span: Span, default: float) -> BaseDistribution:
    low, high = min(span.low, default), max(span.high, default)
    if isinstance(span.low, int):
        return IntDistribution(int(low), int(high), log=span.log)
    return FloatDistribution(low, high, log=span.log)
