"""Plant trials: the list and the planner, and one trial with its heats and its analysis."""

from fastapi import APIRouter

from platctl_web.pages.practice.trials import one_trial, planning

routes = APIRouter()
for pages in (planning, one_trial):
    routes.include_router(pages.routes)
