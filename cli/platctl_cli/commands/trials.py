"""`platctl trials`: list, plan, show, assign, withdraw and analyse."""

from typing import Annotated

import typer

import platctl
from platctl_cli import options, output
from platctl_cli.options import FormatOption, argument, assignments, given, option, store_of
from platctl_cli.output import Format
from platctl_cli.views import decision_views, model_views, trial_views

app = typer.Typer()

Name = Annotated[str, argument("NAME", "As `platctl trials` lists it.")]
_SAFETY = "What the heats must keep"


@app.callback(invoke_without_command=True)
def overview(context: typer.Context, form: FormatOption = Format.TABLE) -> None:
    """Plan a trial in the plant, to learn whether an influence is a cause.

    platctl trials
    """
    if context.invoked_subcommand:
        return
    frame = platctl.list_trials(store_of(context))
    output.answer(frame, form)
    if form != Format.TABLE:
        return
    if frame.is_empty():
        output.say("There are no trials. Plan one with `platctl trials plan`.")
    else:
        shown = frame.drop("run_id", "author").rename({"created_at": "planned (UTC)"})
        simulated = platctl.holds_simulated_data(store_of(context))
        output.table(shown, title=model_views.heading("Trials", simulated))


@app.command()
def plan(
    context: typer.Context,
    name: Annotated[
        str | None, option("--name NAME", "Store the plan under this name.", default="only show it")
    ] = None,
    grade: Annotated[
        str | None,
        option(
            "--grade GRADE", "The trial's steel.", options.WHICH_STEEL, default="the only grade"
        ),
    ] = None,
    heat: Annotated[
        str | None,
        option(
            "--heat HEAT", "In place of a grade: steel like this stored heat.", options.WHICH_STEEL
        ),
    ] = None,
    sample: Annotated[
        str | None, option("--sample NAME", "Or like this stored sample.", options.WHICH_STEEL)
    ] = None,
    row: options.RowOption = None,
    file: options.FileOption = None,
    vary: Annotated[
        list[str] | None,
        option("--vary NAME[=LOW:HIGH]", "A parameter to try, and its levels."),
    ] = None,
    proposal: Annotated[
        int | None, option("--proposal RUN", "Test a proposal of this stored `optimize` run.")
    ] = None,
    rank: Annotated[int | None, option("--rank N", "Which proposal.", default="1")] = None,
    heats: Annotated[int | None, option("--heats N", "How many to make.", default="12")] = None,
    properties: Annotated[
        list[str] | None,
        option("--property NAME", "Judge only this, for narrower intervals.", default="all"),
    ] = None,
    seed: Annotated[
        int | None, option("--seed N", "Decides the order.", default="it follows from the name")
    ] = None,
    require: options.RequireOption = None,
    constraints: Annotated[
        list[str] | None, option("--constraint RULE", 'Like "CEV <= 0.43".', _SAFETY)
    ] = None,
    scatter: Annotated[
        list[str] | None,
        option("--scatter NAME=SD", "How closely it lands.", _SAFETY, "the plant's own"),
    ] = None,
    confidence: Annotated[
        float | None,
        option(
            "--confidence CHANCE",
            "Each run's least chance of passing.",
            _SAFETY,
            "0.8, or less where today's is under 0.9",
        ),
    ] = None,
    model: options.ModelOption = None,
    dimension: options.DimensionOption = None,
    condition: options.ConditionOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Choose the few heats that best settle an influence, or test a proposal.

    platctl trials plan --grade 51CrV4 --vary V --heats 12 --name vanadium
    """
    asked = given(name=name, grade=grade, heat=heat, vary=vary, proposal=proposal, rank=rank)
    asked |= given(heats=heats, properties=properties, seed=seed, confidence=confidence)
    asked |= given(sample=sample, row=row, file=file, require=require, constraints=constraints)
    asked |= given(model=model, dimension=dimension, condition=condition)
    with output.progress() as progress:
        trial = platctl.plan_trial(
            store_of(context),
            scatter=assignments(context, "scatter", "V=0.005"),
            save=name is not None,
            progress=progress,
            **asked,
        )
    output.note(f"Using model {trial.model}.")
    trial_views.print_plan(trial, trial.rows, form)
    if trial.name is None:
        output.note("This plan is not stored. To run it, give it a `name=`.")
        return
    decision_views.print_receipt(platctl.Receipt((trial.run_id or 0,)))
    named = platctl.Argument("name", trial.name).as_typed(None)
    output.note(f"Before each heat is made, assign it: platctl trials assign {named} HEAT")


@app.command()
def show(context: typer.Context, name: Name, form: FormatOption = Format.TABLE) -> None:
    """Show a trial's runs, with the heats that are assigned to them.

    platctl trials show vanadium
    """
    trial = platctl.show_trial(store_of(context), name)
    trial_views.print_plan(trial, trial.sheet, form)
    output.beside("Withdrawn", trial.withdrawn)
    if form == Format.TABLE and len(trial.withdrawn):
        output.table(trial.withdrawn, title="Withdrawn")


@app.command()
def assign(
    context: typer.Context,
    name: Name,
    heats: Annotated[list[str], argument("HEAT...", "They need not be in the store yet.")],
    run: Annotated[
        int | None, option("--run N", "The run that one heat takes.", default="the next free one")
    ] = None,
    author: options.AuthorOption = None,
    form: FormatOption = Format.TABLE,
) -> None:
    """Give heats to a trial's runs. Only heats that have no result yet can count.

    platctl trials assign vanadium H200001 H200002
    """
    with output.progress() as progress:
        trial = platctl.assign_trial(
            store_of(context), name, heats, run=run, author=author, progress=progress
        )
    trial_views.print_runs(trial, trial.sheet, form)
    for note in trial.notes:
        output.note(note)


@app.command()
def withdraw(
    context: typer.Context,
    name: Name,
    heat: Annotated[str, argument("HEAT", "One that is assigned, and has no result that counts.")],
    reason: Annotated[str, option("--reason TEXT", "Why, for whoever audits the trial.")],
    author: options.AuthorOption = None,
) -> None:
    """Free the run of a heat that was mistyped or scrapped.

    platctl trials withdraw vanadium H200002 --reason "Scrapped at the caster"
    """
    with output.progress() as progress:
        trial = platctl.withdraw_trial_heat(
            store_of(context), name, heat, reason=reason, author=author, progress=progress
        )
    output.say(" ".join(["Simulated data."] * trial.model.simulated + trial.notes))


@app.command()
def analyse(context: typer.Context, name: Name, form: FormatOption = Format.TABLE) -> None:
    """Estimate a trial's effects, and confirm or refute the model's.

    platctl trials analyse vanadium
    """
    with output.progress() as progress:
        found = platctl.analyse_trial(store_of(context), name, progress=progress)
    trial_views.print_analysis(found, form)
    decision_views.print_receipt(found.receipt)
