from fastapi import APIRouter

from platctl_web.pages.quality import capability, changes, variance

routes = APIRouter()
routes.include_router(variance.routes)
routes.include_router(capability.routes)
routes.include_router(changes.routes)
