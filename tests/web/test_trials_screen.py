"""The pages of plant trials."""

import pytest

import platctl
from fixtures.practice_cases.trials import made_to
from fixtures.use_cases import ROLES


@pytest.mark.parametrize("works", ["committee"], indirect=True)
def test_a_trial_is_planned_assigned_and_analysed_in_the_workbench(works, serve):
    client, store, name = serve(works.store).client, works.store, "<b>T"
    question, about = "/practice/trials?vary=C&low=0,46&high=0.55&model=1", {"name": name}
    assert "With C from 0.46 to 0.55, 12 heats can show" in client.get(question).text
    assert "leaves no two levels" in client.get(question.replace("0.55", "0.46")).text
    assert platctl.list_trials(store).is_empty()

    def post(address, **arguments):
        answer = client.post(address, **arguments)
        assert answer.status_code == 200, answer.text
        return answer.json()

    page = post(question, data=about)["go"]
    tests = made_to(platctl.show_trial(store, name), per_carbon=-300)
    post("/practice/trials/assign", params=about, data={"heats": "; ".join(tests["heat"][:12])})
    assert client.get("/practice/trials/sheet", params=about).text.count("&lt;b&gt;T-") == 12
    platctl.ingest_frame(store, tests, name="made", **ROLES)
    shown = client.get(page).text
    assert "Store these verdicts" in shown and "trial-effect refuted" in shown
    assert name not in shown and platctl.trial_verdicts(store, 1).is_empty()
    post("/practice/trials/analyse", params=about)
    assert "These verdicts are stored" in client.get(page).text
    influence = client.get("/influence?model=1&property=Rm&parameter=C").text
    assert "Refuted by a trial" in influence and "See the trial" in influence
    for run in platctl.list_runs(store, count=2)["id"]:
        for table in platctl.show_run(store, run).tables:
            assert client.get(f"/runs/{run}?table={table}").status_code == 200
