"""The real connectors, pointed at the fictional world, which they serve on loopback while they crawl."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from typing import TYPE_CHECKING, Any

from pydantic import Field, SecretStr

from layercrawl.connectors.base import Connector
from layercrawl.demo import pages, youtube
from layercrawl.demo.world import invent_world
from layercrawl.platforms.telegram.connector import TelegramConnector, TelegramSettings
from layercrawl.platforms.youtube.connector import YouTubeConnector
from layercrawl.platforms.youtube.settings import YouTubeSettings
from layercrawl.values import Size

if TYPE_CHECKING:
    from aiohttp import web


@asynccontextmanager
async def _served(
    connector: Connector[Any], answer: Callable[["web.BaseRequest"], Awaitable["web.Response"]]
) -> AsyncIterator[None]:
    from aiohttp import web

    runner = web.ServerRunner(web.Server(answer, access_log=None))
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        connector.settings = connector.settings.model_copy(
            update={"base_url": f"http://127.0.0.1:{runner.addresses[0][1]}"}
        )
        yield
    finally:
        await runner.cleanup()


class TelegramDemoSettings(TelegramSettings):
    base_url: str = "http://127.0.0.1"
    requests_per_second: float = Field(500, gt=0)
    concurrency: Size = 4


class TelegramDemo(TelegramConnector):
    Settings = TelegramDemoSettings

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        from aiohttp import web

        world = invent_world()

        async def answer(request: web.BaseRequest) -> web.Response:
            name = request.path.rpartition("/")[2]
            if not request.path.startswith("/s/"):
                text = pages.card("A group (fiction)", "214 members") if name in world.groups else pages.card()
            elif name in world.channels:
                text = pages.history(world.channels[name], int(request.query.get("before", 0)) or None)
            else:
                raise web.HTTPFound(f"/{name}")
            return web.Response(text=text, content_type="text/html")

        async with _served(self, answer):
            yield


class YouTubeDemoSettings(YouTubeSettings):
    base_url: str = "http://127.0.0.1"
    api_key: SecretStr | None = SecretStr("no key is needed")
    requests_per_second: float = Field(500, gt=0)


class YouTubeDemo(YouTubeConnector):
    Settings = YouTubeDemoSettings

    @asynccontextmanager
    async def opened(self) -> AsyncIterator[None]:
        from aiohttp import web

        async def answer(request: web.BaseRequest) -> web.Response:
            status, content = youtube.answer(invent_world().on_youtube, request.path.rpartition("/")[2], request.query)
            return web.json_response(content, status=status)

        async with _served(self, answer):
            yield
