"""What is on record about a running server, and how its processes are found and ended."""

import json
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import psutil
from filelock import FileLock

from layercrawl.files import replacing

STOP_PATIENCE = 60


@dataclass(frozen=True)
class ServerState:
    home: str
    pid: int
    bolt_port: int
    http_port: int
    token: str  # on the server's command line, which tells it from a stranger who has inherited its pid

    def save(self) -> None:
        with replacing(state_file(Path(self.home))) as file:
            json.dump(asdict(self), file)

    def process(self) -> psutil.Process | None:
        with suppress(psutil.Error):
            process = psutil.Process(self.pid)
            if token_flag(self.token) in process.cmdline():
                return process
        return None

    def is_at_home(self) -> bool:
        """False once the folder that the server started in has been deleted, moved or taken over."""
        return load_state(Path(self.home)) == self


def token_flag(token: str) -> str:
    return f"-Dlayercrawl.token={token}"


def state_file(home: Path) -> Path:
    return home / "server.json"


def start_lock(home: Path) -> FileLock:
    return FileLock(home.with_name("server.lock"))


def load_state(home: Path) -> ServerState | None:
    try:
        return ServerState(**json.loads(state_file(home).read_text(encoding="utf-8")))
    except (FileNotFoundError, NotADirectoryError, ValueError, TypeError):
        return None


def end(process: psutil.Process, *, gently: bool) -> None:
    """Stop a server. One that has lost its folder is killed, since shutting down writes to the old path."""
    with suppress(psutil.NoSuchProcess):
        if gently:
            process.terminate()
            if _ends(process):
                return
        process.kill()
        _ends(process)


def _ends(process: psutil.Process) -> bool:
    for _ in range(STOP_PATIENCE * 10):
        with suppress(psutil.TimeoutExpired):
            process.wait(0.1)
            return True
        # A zombie with one thread left has let go of its files; only its parent can clear it away.
        if process.status() == psutil.STATUS_ZOMBIE and process.num_threads() <= 1:
            return True
    return False
