from fastapi import APIRouter

from platctl_web.pages.data import demo

routes = APIRouter()
routes.include_router(demo.routes)
