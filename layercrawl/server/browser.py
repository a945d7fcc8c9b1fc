"""Gives Neo4j Browser one more page, which logs in and adds the saved queries."""

import hashlib
import io
import json
import zipfile
from pathlib import Path

from layercrawl.files import replacing_bytes
from layercrawl.saved import DEFAULTS, browser_command, saved_queries
from layercrawl.server.install import pinned_jars

LOGIN_PAGE = "layercrawl.html"
_PAGE = '<!doctype html><meta charset="utf-8"><title>Neo4j Browser</title><script src="layercrawl.js"></script>\n'


def with_login_page(jars: Path) -> Path:
    """A copy of Browser's jar, to go first on the class path. Neo4j serves from one jar only."""
    jar = next(each for each in pinned_jars() if each.artifact == "neo4j-browser")
    queries = {name: query.text.strip() for name, query in saved_queries().items()}
    script = f"const saved = {json.dumps({'queries': queries, 'defaults': browser_command(list(DEFAULTS))})};\n"
    script += Path(__file__).with_name("login.js").read_text(encoding="utf-8")
    copy = jars / f"browser-{hashlib.sha256((jar.sha256 + _PAGE + script).encode()).hexdigest()[:16]}.zip"
    if not zipfile.is_zipfile(copy):
        content = io.BytesIO((jars / jar.name).read_bytes())
        with zipfile.ZipFile(content, "a") as archive:
            archive.writestr(f"browser/{LOGIN_PAGE}", _PAGE)
            archive.writestr("browser/layercrawl.js", script)
        with replacing_bytes(copy) as file:
            file.write(content.getvalue())
    return copy
