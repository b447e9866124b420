from fastapi import APIRouter

from platctl_web.pages.today import attention, heat, heat_list

routes = APIRouter()
for pages in (attention, heat_list, heat):
    routes.include_router(pages.routes)
