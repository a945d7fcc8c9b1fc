"""An HTTP server on loopback that records what it is asked, with faults on request."""

import json
import threading
import time
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import parse_qsl, unquote, urlsplit


class Call(NamedTuple):
    method: str
    path: list[str]
    query: dict[str, str]
    headers: dict[str, str]
    body: bytes

    @property
    def json(self):
        return json.loads(self.body)


class Loopback(ThreadingHTTPServer):
    """`answer` gives (status, body) or (status, body, headers). A body that is not text is sent as JSON."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.fault = lambda path: None  # may return an answer, or a function of the handler
        self.latency = lambda: 0
        self.requests, self.calls, self.times, self.agents = [], [], [], set()
        self.in_flight = self.most_in_flight = 0
        self.lock = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def answer(self, call):
        return 404, {}


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_GET(self):
        fake, parts = self.server, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = [unquote(segment) for segment in parts.path.split("/")[1:]]
        call = Call(self.command, path, dict(parse_qsl(parts.query)), dict(self.headers), body)
        with fake.lock:
            fake.requests.append(self.path)
            fake.calls.append(call)
            fake.times.append(time.monotonic())
            fake.agents.add(self.headers["User-Agent"])
            fake.in_flight += 1
            fake.most_in_flight = max(fake.most_in_flight, fake.in_flight)
        time.sleep(fake.latency())
        reply = fake.fault(self.path) or fake.answer(call)
        with fake.lock:
            fake.in_flight -= 1
        if callable(reply):
            self.close_connection = True
            reply(self)
        else:
            self.reply(*reply)

    do_POST = do_GET

    def reply(self, status, body, headers=None):
        content = body if isinstance(body, bytes) else (body if isinstance(body, str) else json.dumps(body)).encode()
        self.send_response(status)
        for name, value in ({"Content-Length": len(content)} | (headers or {})).items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
