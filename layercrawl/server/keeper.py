"""A small process beside each server, which stops it when it is idle or its folder is gone."""

import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

import psutil
from filelock import Timeout

from layercrawl.server.classes import make_archive
from layercrawl.server.state import ServerState, end, load_state, start_lock, state_file

LOOK_EVERY = 1.0


def keep(state: ServerState, idle_seconds: float, jars: Path) -> None:
    home = Path(state.home)
    last_connected, was_used = time.time(), False
    archiving = threading.Thread(target=make_archive, args=(jars, home))
    while process := state.process():
        with suppress(psutil.Error, Timeout, OSError):
            if not state.is_at_home():
                end(process, gently=False)
            elif _has_client(process, state):
                last_connected, was_used = time.time(), True
            elif was_used and archiving.ident is None:  # by now it has loaded the classes that commands need
                archiving.start()
            elif time.time() - last_connected > idle_seconds:
                # Commands touch the state file under this lock, so none is handed a server that is about to stop.
                with start_lock(home).acquire(timeout=0):
                    if time.time() - state_file(home).stat().st_mtime > idle_seconds:
                        end(process, gently=True)
        time.sleep(LOOK_EVERY)


def _has_client(process: psutil.Process, state: ServerState) -> bool:
    """A crawl, a notebook and a Browser tab each hold a Bolt connection open."""
    return any(
        connection.status == psutil.CONN_ESTABLISHED and connection.laddr.port == state.bolt_port
        for connection in process.net_connections("tcp")
    )


if __name__ == "__main__":
    if recorded := load_state(Path(sys.argv[1])):
        keep(recorded, float(sys.argv[2]), Path(sys.argv[3]))
