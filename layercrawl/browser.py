"""Opens Neo4j Browser on a project."""

import html
import webbrowser
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlencode, urlsplit

from layercrawl.files import replacing
from layercrawl.saved import saved_query
from layercrawl.server.browser import LOGIN_PAGE
from layercrawl.workspace import Workspace


@dataclass(frozen=True)
class BrowserLogin:
    url: str  # shows the login form, filled in but for the password
    user: str
    password: str | None = field(default=None, repr=False)  # None on the researcher's own server
    shortcut: Path | None = None  # a private page that logs in by itself

    def open(self) -> bool:
        """Whether a web browser was found."""
        return webbrowser.open(self.shortcut.as_uri() if self.shortcut else self.url)


def login_for(space: Workspace) -> BrowserLogin:
    parts, settings = urlsplit(space.graph_to_read().uri), space.config.neo4j
    first = {"cmd": "edit", "arg": saved_query("draw_network").text.strip()}
    login = {"dbms": f"{parts.scheme}://{settings.user}@{parts.netloc}"}
    login |= {"db": settings.database} if settings.database else {}
    if not (space.server and (state := space.server.running())):
        origin = f"https://{parts.hostname}:7473" if "+s" in parts.scheme else f"http://{parts.hostname}:7474"
        return BrowserLogin(f"{origin}/browser/?{_query(login | first)}", settings.user)
    home, shortcut = f"http://127.0.0.1:{state.http_port}/browser/", space.server.home / "open.html"
    # The address of a file, unlike one with the password in it, may show in the list of processes.
    with replacing(shortcut, private=True) as file:
        target = html.escape(f"{home}{LOGIN_PAGE}#{space.server.password}")
        file.write(f'<!doctype html><meta http-equiv="refresh" content="0;url={target}"><title>Neo4j Browser</title>\n')
    return BrowserLogin(f"{home}{LOGIN_PAGE}", "neo4j", space.server.password, shortcut)


def _query(values: dict[str, str]) -> str:
    return urlencode(values).replace("+", "%20")
