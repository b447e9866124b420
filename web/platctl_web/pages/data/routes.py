from fastapi import APIRouter

from platctl_web.pages.data import demo, loads, overview, uploads

routes = APIRouter()
for pages in (overview, uploads, loads, demo):
    routes.include_router(pages.routes)
