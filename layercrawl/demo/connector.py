"""The real Telegram connector, pointed at the fictional world, which it serves on loopback while it crawls."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from pydantic import Field

from layercrawl.config.values import Size
from layercrawl.demo import pages
from layercrawl.demo.world import invent_world
from layercrawl.platforms.telegram.connector import TelegramConnector, TelegramSettings


class DemoSettings(TelegramSettings):
    base_url: str = "http://127.0.0.1"
    requests_per_second: float = Field(500, gt=0)
    concurrency: Size = 4


class DemoConnector(TelegramConnector):
    Settings = DemoSettings

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        from aiohttp import web

        world = invent_world()

        async def answer(request: web.Request) -> web.Response:
            name = request.match_info["name"]
            if not request.path.startswith("/s/"):
                text = pages.card("A group (fiction)", "214 members") if name in world.groups else pages.card()
            elif name in world.channels:
                text = pages.history(world.channels[name], int(request.query.get("before", 0)) or None)
            else:
                raise web.HTTPFound(f"/{name}")
            return web.Response(text=text, content_type="text/html")

        application = web.Application()
        application.add_routes([web.get("/s/{name}", answer), web.get("/{name}", answer)])
        runner = web.AppRunner(application, access_log=None)
        await runner.setup()
        try:
            await web.TCPSite(runner, "127.0.0.1", 0).start()
            self.settings = self.settings.model_copy(update={"base_url": f"http://127.0.0.1:{runner.addresses[0][1]}"})
            yield
        finally:
            await runner.cleanup()
