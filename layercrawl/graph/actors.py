"""Lays matched and hand-linked actors over the graph, and writes copies."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from layercrawl.graph.aliases import resolve
from layercrawl.graph.annotating import absent
from layercrawl.graph.database import Database, Transaction
from layercrawl.graph.profiles import Profiles
from layercrawl.matching.assignment import Assignment, Control, SeedActor
from layercrawl.matching.profiles import Copy, Profile
from layercrawl.naming import Naming
from layercrawl.statements import statement

ROWS_PER_STEP = 20_000


def seed_actors(database: Database) -> list[SeedActor]:
    return [SeedActor(*row) for row in database.rows("actors/seeded")[0]["rows"]]


def current_keys(database: Database, keys: Iterable[str]) -> dict[str, str]:
    """For each that has a node, the key of that node."""
    wanted = set(keys)
    lacking, aliases = database.read(lambda tx: (absent(tx, wanted), resolve(tx, "Account", wanted)))
    return {key: aliases.get(key, key) for key in wanted.difference(lacking)}


def lay_over(database: Database, assignment: Assignment, naming: Naming) -> None:
    """Writes only what differs, so it can be run again after a crash."""
    controls = set(assignment.controls())
    stored = database.rows("actors/laid_over")[0]
    had_actors, had_controls = set(map(tuple, stored["actors"])), {Control(*row) for row in stored["controls"]}
    names = _names(Profiles(database, naming), assignment, controls)
    steps: dict[str, Iterable[Any]] = {
        "remove_controls": had_controls - controls,
        "remove_actors": (row for row in had_actors if row[0] not in names),
        "set_actors": names.items() - had_actors,
        "add_controls": controls - had_controls,
    }
    for name, unordered in steps.items():
        rows = sorted(map(tuple, unordered))
        for start in range(0, len(rows), ROWS_PER_STEP):
            database.write(partial(_run, name=name, rows=rows[start : start + ROWS_PER_STEP]))


def _run(tx: Transaction, name: str, rows: Sequence[Any]) -> None:
    tx.run(statement(f"actors/{name}"), rows=rows)


def _names(graph: Profiles, assignment: Assignment, controls: set[Control]) -> dict[str, str]:
    """Of the actors that are no seeds. One that nobody has named is called after its largest account."""
    nameless = {each.account: each.actor for each in controls if not assignment.actor_of(each.account)}
    profiles = sorted(graph.profiles(sorted(nameless)), key=_standing)
    names = {nameless[profile.key]: profile.name or profile.handles[-1] for profile in profiles}
    return names | {each.actor: assignment.names[each.actor] for each in controls if each.actor in assignment.names}


def _standing(profile: Profile) -> tuple[bool, float]:
    return bool(profile.name), profile.followers or 0


def replace_copies(tx: Transaction, copies: Sequence[Copy]) -> set[str]:
    """Returns the messages whose edges have changed."""
    former = tx.value(statement("actors/clear_copies"))
    _run(tx, "add_copies", list(map(tuple, copies)))
    return {*former, *(copy.later for copy in copies)}
