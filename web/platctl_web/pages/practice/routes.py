from fastapi import APIRouter

from platctl_web.pages.practice import proposals, trials, trim, window

routes = APIRouter()
for pages in (proposals, trials, trim, window):
    routes.include_router(pages.routes)
