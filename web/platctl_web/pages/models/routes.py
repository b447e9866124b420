from fastapi import APIRouter

from platctl_web.pages.models import comparing, deciding, downloads, listing, one_model, training

routes = APIRouter()
for pages in (training, listing, one_model, deciding, downloads, comparing):
    routes.include_router(pages.routes)
