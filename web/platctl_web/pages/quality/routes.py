from fastapi import APIRouter

from platctl_web.pages.quality import capability, changes, review, variance

routes = APIRouter()
for pages in (capability, changes, review, variance):
    routes.include_router(pages.routes)
