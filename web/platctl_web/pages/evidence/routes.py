from fastapi import APIRouter

from platctl_web.pages.evidence import (
    accuracy,
    frozen,
    influence,
    influences,
    runs,
    samples,
    suspects,
    trail,
)

routes = APIRouter()
for pages in (influences, influence, accuracy, suspects, samples, trail, frozen, runs):
    routes.include_router(pages.routes)
