from fastapi import APIRouter

from platctl_web.pages.quality import variance

routes = APIRouter()
routes.include_router(variance.routes)
