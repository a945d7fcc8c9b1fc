"""What the archive remembers for samplers: where each stands, and what it has sampled."""

import sqlite3
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from msgspec import json

from layercrawl.archive.store import Store
from layercrawl.sampling.base import Pick, Step

TURNS = 1_000_000  # an account's turn is its task's id times this, plus its place in the task


class Memory(NamedTuple):
    slot: str
    definition: dict[str, Any]
    is_mixed: bool = False
    rounds: int = 0
    state: Any = None
    queue: Sequence[Pick] = ()
    steps: Sequence[Step] = ()  # those that are not stored yet


def write_memories(db: sqlite3.Connection, memories: Sequence[Memory]) -> None:
    for slot, definition, is_mixed, rounds, state, queue, steps in memories:
        texts = [json.encode(each).decode() for each in (definition, state, queue)]
        db.execute("REPLACE INTO samplers VALUES (?, ?, ?, ?, ?, ?)", (slot, texts[0], is_mixed, rounds, *texts[1:]))
        db.executemany("INSERT INTO steps (slot, source, target) VALUES (?, ?, ?)", ((slot, *step) for step in steps))


class Samples:
    def __init__(self, store: Store) -> None:
        self._rows = store.rows

    def memories(self, slot: str | None = None) -> list[Memory]:
        return [
            Memory(name, json.decode(definition), bool(is_mixed), rounds, json.decode(state), _picks(queue))
            for name, definition, is_mixed, rounds, state, queue in self._rows(
                "SELECT * FROM samplers WHERE slot = coalesce(?, slot) ORDER BY slot", slot
            )
        ]

    def finished_after(self, mark: int) -> tuple[list[str], int]:
        """The accounts of any layer that have got their outcome since this mark, in order; and the next mark."""
        query = """SELECT key, id FROM tasks CROSS JOIN selections ON task = id
                   WHERE id > ? AND +state = 'done' AND sampler IS NOT 'refresh' ORDER BY id, place"""
        rows = self._rows(query, mark)
        return [key for key, _ in rows], rows[-1][1] if rows else mark

    def earliest_first(self, turn: int) -> Iterator[tuple[list[str], list[int]]]:
        """Selected accounts with their turns, from this one on, in ever larger pieces."""
        size = 64
        query = f"""SELECT key, task * {TURNS} + place FROM selections CROSS JOIN tasks ON id = task
                    WHERE (task, place) >= (?, ?) AND sampler IS NOT 'refresh' ORDER BY task, place LIMIT ?"""
        while rows := self._rows(query, *divmod(turn, TURNS), size):
            yield [key for key, _ in rows], [its_turn for _, its_turn in rows]
            turn, size = rows[-1][1] + 1, min(4 * size, 4096)

    def latest_first(self) -> Iterator[list[str]]:
        """All selected accounts, in ever larger pieces."""
        skipped, size = 0, 1
        query = """SELECT key FROM selections CROSS JOIN tasks ON id = task WHERE sampler IS NOT 'refresh'
                   ORDER BY task DESC, place DESC LIMIT ? OFFSET ?"""
        while rows := self._rows(query, size, skipped):
            yield [key for (key,) in rows]
            skipped, size = skipped + size, min(8 * size, 4096)

    def steps(self, slot: str) -> list[Step]:
        return self._rows("SELECT source, target FROM steps WHERE slot = ? ORDER BY id", slot)

    def steps_at(self, slot: str, keys: list[str]) -> list[Step]:
        """Those that start or end at one of these accounts."""
        part = "SELECT source, target FROM json_each(?2) CROSS JOIN steps ON slot = ?1 AND {} = value"
        return self._rows(f"{part.format('source')} UNION {part.format('target')}", slot, json.encode(keys).decode())

    def has_imports(self) -> bool:
        return bool(self._rows("SELECT 1 FROM entries WHERE type = 'hop' AND json_type(data, '$.import') NOTNULL"))

    def selected_by(self, slot: str) -> list[str]:
        return [key for (key,) in self._rows("SELECT key FROM tasks JOIN selections ON task = id WHERE slot = ?", slot)]


def _picks(text: str) -> list[Pick]:
    return [Pick(*pick) for pick in json.decode(text)]
