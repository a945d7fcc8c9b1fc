"""A project's own Neo4j: started on demand, and shared by every command that finds it running."""

import secrets
import shutil
import socket
import time
from collections.abc import Callable
from pathlib import Path

import psutil

from layercrawl.errors import ServerError
from layercrawl.files import replacing
from layercrawl.reporting import Reporter
from layercrawl.server import java
from layercrawl.server.classes import class_flag
from layercrawl.server.install import install
from layercrawl.server.state import ServerState, end, load_state, start_lock, state_file

START_PATIENCE = 600  # recovery after a crash in a large write takes a while
ANSWER_PATIENCE = 20  # a server whose store is damaged starts, and never answers
PORT_ATTEMPTS = 3
# Until Neo4j says the first, whoever listens on its port may be a stranger, who is not to see the password.
LISTENS, STARTED = " Bolt enabled on ", " Started."
REBUILD = "`layercrawl rebuild` makes a new database from the archive, with nothing fetched lost."


class LocalServer:
    def __init__(self, home: Path, idle_seconds: float, memory_megabytes: int | None, reporter: Reporter) -> None:
        self.home = home.resolve()
        self._log = self.home / "console.log"
        self._idle_seconds = idle_seconds
        self._memory = memory_megabytes or min(psutil.virtual_memory().total // 2**20 // 3, 4096)
        self._reporter = reporter

    def running(self) -> ServerState | None:
        state = load_state(self.home)
        return state if state and state.home == str(self.home) and state.process() else None

    @property
    def password(self) -> str:
        try:
            return (self.home / "password").read_text(encoding="utf-8").strip()
        except FileNotFoundError:
            raise ServerError(f"{self.home}: the password file is gone. {REBUILD}") from None

    def start(self, answers: Callable[[ServerState], bool]) -> ServerState:
        """Return the running server. It is ready when it `answers` a query, which is later than its port opens."""
        with start_lock(self.home):
            state = self.running()
            if state:
                state_file(self.home).touch()
                if self._has_said(STARTED) and answers(state):
                    return state
            jars = install(self._reporter)
            with self._reporter.progress("Starting Neo4j"):
                for _ in range(PORT_ATTEMPTS):
                    inherited = self.running()  # it may be starting, or on its way out
                    state = inherited or self._launch(jars)
                    if self._comes_up(state, answers):
                        state_file(self.home).touch()
                        return state
                    if not inherited and "already in use" not in self._last_words():
                        break
            causes = [line for line in self._last_words().splitlines() if "Caused by" in line or "Error" in line]
            raise ServerError(f"Neo4j did not start; see {self._log}\n{''.join(causes[-1:])[:400]}\n{REBUILD}")

    def stop(self) -> bool:
        with start_lock(self.home):
            state = self.running()
            if state and (process := state.process()):
                end(process, gently=True)
            return state is not None

    def erase(self) -> None:
        """Remove the server and its store, however damaged."""
        with start_lock(self.home):
            self._kill_leftovers()
            if self.home.exists():
                shutil.rmtree(self.home)

    def _launch(self, jars: Path) -> ServerState:
        self._kill_leftovers()
        for folder in (self.home, self.home / "conf", self.home / "web"):
            folder.mkdir(mode=0o700, exist_ok=True)
        bolt_port, http_port = free_ports()
        classes = class_flag(jars, self.home)
        settings = Path(__file__).with_name("neo4j.conf").read_text(encoding="utf-8")
        with replacing(self.home / "conf" / "neo4j.conf") as file:
            file.write(settings.format(bolt_port=bolt_port, http_port=http_port, page_cache=self._memory // 2))
        if not (self.home / "data" / "databases" / "system").exists():
            if not (self.home / "password").exists():  # kept, since a killed command may still be setting it
                with replacing(self.home / "password", private=True) as file:
                    file.write(secrets.token_hex(16))
            java.set_password(jars, self.home, self.password, classes)
        token = secrets.token_hex(8)
        pid = java.start_server(jars, self.home, self._memory // 2, token, self._log, classes)
        state = ServerState(str(self.home), pid, bolt_port, http_port, token)
        state.save()
        java.start_keeper(jars, self.home, self._idle_seconds)
        return state

    def _comes_up(self, state: ServerState, answers: Callable[[ServerState], bool]) -> bool:
        deadline = time.monotonic() + START_PATIENCE
        while True:
            time.sleep(0.05)
            if not (process := state.process()):
                return False
            if time.monotonic() > deadline:
                end(process, gently=False)
                return False
            if self._has_said(LISTENS):  # its first query takes a second, in which it finishes starting
                if answers(state) and self._has_said(STARTED):
                    return True
                deadline = min(deadline, time.monotonic() + ANSWER_PATIENCE)

    def _kill_leftovers(self) -> None:
        """End servers that hold this store or this path: left by a move, a deletion or a killed command."""
        recorded = load_state(self.home)
        # A copied project carries its original's record. That server is still at home, and not ours to end.
        if recorded and not recorded.is_at_home() and (moved := recorded.process()):
            end(moved, gently=False)
        for process in psutil.process_iter(["cmdline"]):
            if java.home_flag(self.home) in (process.info["cmdline"] or []):
                end(process, gently=False)

    def _has_said(self, words: str) -> bool:
        return words in self._last_words()

    def _last_words(self) -> str:
        return self._log.read_text(encoding="utf-8", errors="replace") if self._log.exists() else ""


def free_ports() -> tuple[int, int]:
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        return first.getsockname()[1], second.getsockname()[1]
