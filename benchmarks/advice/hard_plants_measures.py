"""What `hard_plants` asks of one trained plant. Each measure is a sum, and what to divide it by.

A question yields (measure, part, sum, divisor). A part is a property or a grade.
"""

import tempfile
from pathlib import Path

import polars as pl

import platctl
from platctl.simulation.hard import truth
from platctl.simulation.hard.habits import UNSEEN_GRADE, Habit

STREAMS = 8  # ways in which the same past goes on, so that one future's luck does not decide
LEAST_GRADE = 25
VARIED = ["V", "Mn", "C", "casting_speed", "spray_1_flow"]  # the last two are inert
TODAYS_CHANCES = (0.85, 0.97)  # one aim must get safer, and one can get cheaper
CONFIDENCE = 0.9
DRIFT_HEATS, DRIFT_SHIFT = 120, 20
DRIFT_STREAMS = {"false alarms": 12, "shifts found": 4}


def verdicts(plant, store):
    model, ranked = platctl.open_model(store), platctl.ranking(store)
    query = "SELECT parameter, value FROM base_point WHERE analysis_run_id = 1"
    with platctl.run_query(store, query) as answer:
        base = dict(answer.rows)
    # A real input that the model left out counts too, and is then missed.
    ranges = {name: (plant.past[name].min(), plant.past[name].max()) for name in plant.aims()}
    ranges |= {v.name: (v.low, v.high) for v in model.predictor.model.inputs}
    for name, true in plant.swings(ranges, base).items():
        rows = ranked.filter(property=name)
        rows = rows.with_columns(true=pl.col("parameter").replace_strict(true))
        real = rows.filter(pl.col("parameter").is_in(truth.ACTIVE[name]))
        supported = rows.filter(verdict="supported")
        yield "inert supported", "", len(supported.join(real, "parameter", "anti")), len(supported)
        top = real.filter(pl.col("parameter").is_in(sorted(true, key=true.get)[-3:]))
        yield "top three", "", top["verdict"].is_in(["supported", "inseparable"]).sum(), 3
        held = real["true"].is_between(real["low"], real["high"].fill_null(float("inf")))
        yield "swings held", "", held.sum(), len(truth.ACTIVE[name])
        yield "swing size", name, real["value"].sum(), sum(true.values())
    kinds = {verdict.kind for verdict in platctl.accuracy_verdicts(store)}
    yield "only passes said", "", "only_passes" in kinds, 1
    if Habit.SULPHUR in plant.habits:
        first = platctl.influence(store, model, "failures").filter(property="A", rank=1)
        yield "S leads failures", "", len(first.filter(parameter="S", verdict="supported")), 1


def _predicted(plant, store, tests):
    """The tests of one grade, each beside its prediction. A limit is set where results are lost."""
    hides_results = plant.habits & {Habit.BOUNDS, Habit.PASSES_ONLY}
    ceiling = plant.ceiling(tests["grade"][0])
    require = [f"Rm<={ceiling}"] if hides_results else []
    rows = platctl.predict(store, tests.drop("heat", *plant.properties), require=require).rows
    tests = tests.with_columns(extrapolation=rows["extrapolation"])
    for name in plant.properties:
        held = tests[name].is_between(rows[f"{name}_low"], rows[f"{name}_high"]).fill_null(False)
        tests = tests.with_columns(
            held.alias(f"{name}_held"), (tests[name] - rows[name]).abs().alias(f"{name}_error")
        )
    limits = plant.limits(tests["grade"][0]) | ({"Rm": (None, ceiling)} if hides_results else {})
    for name in limits.keys() if tests["grade"][0] in plant.grades else ():
        true = pl.Series(f"{name}_true", 1 - plant.chances({name: limits[name]}, tests))
        tests = tests.with_columns(true, (1 - rows[f"{name}_chance"]).alias(f"{name}_stated"))
    return tests


def later_heats(plant, store):
    """Their results are complete, also where the plant would export a bound or nothing."""
    tests = pl.concat(plant.later(stream=at, complete=True) for at in range(STREAMS))
    rows = pl.concat(_predicted(plant, store, own) for own in tests.partition_by("grade"))
    reported = platctl.model_accuracy(store).filter(split="verification")
    for name in plant.properties:
        yield "coverage", name, rows[f"{name}_held"].sum(), len(rows)
        error = rows[f"{name}_error"].mean()
        yield "reported error", name, reported.filter(property=name)["mae"].item(), error
        yield "error", name, error, 1
        for grade in plant.grades:
            if len(plant.tests.filter(grade=grade)) >= LEAST_GRADE:
                own = rows.filter(grade=grade)
                yield "grade coverage", f"{grade} {name}", own[f"{name}_held"].sum(), len(own)
    yield "extrapolation", "", rows["extrapolation"].sum(), len(rows)
    high = pl.col("S") > plant.tests["S"].quantile(0.8)
    for group, name, own in (
        ("high Rm", "Rm", rows),
        ("low A, high S", "A", rows.filter(high)),
        ("low A, other S", "A", rows.filter(~high)),
    ):
        for kind in ("stated", "true") if f"{name}_true" in own.schema else ():
            yield f"{group}: {kind}", "", own[f"{name}_{kind}"].sum(), len(own)
    if plant.grades[1:]:
        unseen = _predicted(plant, store, plant.later(grade=UNSEEN_GRADE, complete=True))
        yield "unseen flagged", "", unseen["extrapolation"].sum(), len(unseen)
        yield "unseen coverage", "", unseen["Rm_held"].sum(), len(unseen)


def least_strength(plant, grade, chance):
    """The highest lower limit that today's aims truly meet with this chance."""
    low, high = 800, 1400
    while high - low > 1:
        middle = (low + high) // 2
        met = plant.chance({"Rm": (middle, None)}, grade) >= chance
        low, high = (middle, high) if met else (low, middle)
    return low


def proposals(plant, store):
    """The first proposal is judged. The seeds take the grades in turn."""
    for turn, today in enumerate(TODAYS_CHANCES):
        grade = plant.grades[(2 * plant.seed + turn + plant.seed // 2) % len(plant.grades)]
        limits, require = plant.limits(grade), []
        if "Rm" not in limits:
            limits["Rm"] = least_strength(plant, grade, today), None
            require = [f"Rm>={limits['Rm'][0]}"]
        elif turn:
            return  # the grade's own limit makes only one question
        try:
            found = platctl.optimize(
                store, grade=grade, vary=VARIED, require=require, confidence=CONFIDENCE
            )
        except platctl.PlatctlError as error:
            if error.code not in {platctl.Code.INFEASIBLE, platctl.Code.NO_SKILL}:
                raise
            yield "refused", "", 1, 1
            continue
        best = found.rows.row(0, named=True)
        true = plant.chance(limits, grade, {name: best[name] for name in VARIED})
        yield "refused", "", 0, 1
        yield "proposal", "", true - best["chance"], 1
        yield "proposal apart", "", abs(true - best["chance"]), 1
        yield "trial advised", "", bool(best.get("trial_first")), 1
        if "present_chance" in best:
            yield "present chance", "", plant.chance(limits, grade) - best["present_chance"], 1


def drift(plant, store):
    """Only with mild campaigns, for which the targets are set. Shifts go up and down in turn."""
    if Habit.MILD_CAMPAIGNS not in plant.habits:
        return
    model = platctl.open_model(store).record.id
    for measure, streams in DRIFT_STREAMS.items():
        for stream in range(streams):
            shift = DRIFT_SHIFT * (-1) ** stream if measure == "shifts found" else 0
            with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
                copy = Path(folder) / "plant.db"
                platctl.back_up_store(store, copy)
                later = plant.later(DRIFT_HEATS, stream=stream, shift=shift)
                platctl.ingest_frame(copy, later, time="time")
                found = platctl.drift(platctl.open_store(copy), model)
            yield measure, "", found.verdict == "alarm", 1


QUESTIONS = {"verdicts": verdicts, "later": later_heats, "proposals": proposals, "drift": drift}
