from fastapi import APIRouter

from platctl_web.pages.quality import capability, changes, chart, review, variance

routes = APIRouter()
for pages in (capability, changes, chart, review, variance):
    routes.include_router(pages.routes)
