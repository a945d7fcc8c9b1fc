"""Crawls under seeded faults. LAYERCRAWL_INTERRUPTIONS=200 makes it long, and then Neo4j is killed too."""

import os
import random
import socket
import sqlite3
import time
from collections import Counter
from contextlib import closing, suppress

import psutil
import pytest
from studies import one_layer
from test_recovery import seeded, wait_for

INTERRUPTIONS = int(os.environ.get("LAYERCRAWL_INTERRUPTIONS", "8"))
SEED = int(os.environ.get("LAYERCRAWL_FAULT_SEED", "0"))
IS_LONG = INTERRUPTIONS > 20


def archived(project):
    with closing(sqlite3.connect(project.folder / "archive.sqlite")) as db:
        return db.execute("SELECT (SELECT count(*) FROM entries) + (SELECT count(*) FROM pages)").fetchone()[0]


def unreliable(chance):
    """Spoils some requests, each path once, so that a second try always helps."""
    spoiled = set()
    faults = [
        lambda handler: handler.connection.shutdown(socket.SHUT_RDWR),
        lambda handler: handler.reply(200, "<html>", {"Content-Length": 999}),
        (429, "", {"Retry-After": 0}),
        (503, ""),
    ]

    def fault(path):
        if path not in spoiled and chance.random() < 0.04:
            spoiled.add(path)
            return chance.choice(faults)
        return None

    return fault


def interrupted(project, chance, how):
    """Whether a run was cut short. Timed from the archive's growth, to land in the work and not in Python's start."""
    before, process = archived(project), project.start("run")
    goal = before + chance.randrange(1, 12)
    wait_for(lambda: process.poll() is not None or archived(project) >= goal)
    time.sleep(chance.choice([0, 0.01, 0.1]) * chance.random())
    if process.poll() is not None:
        how = None
    elif how == "kill":
        process.kill()
    elif how == "Neo4j":
        project.db_status().process().kill()
        for line in process.stderr:
            assert b"Traceback" not in line
            if b"is started again" in line:  # it would now run to its end, so it is killed too, during recovery
                time.sleep(chance.random() * 8)
                process.kill()
    else:  # no file can grow any more
        with suppress(psutil.NoSuchProcess):
            psutil.Process(process.pid).rlimit(psutil.RLIMIT_FSIZE, (1, 1))
    errors = process.communicate(timeout=300)[1].decode()
    assert "Traceback" not in errors, errors
    assert archived(project) >= before
    assert how or process.returncode == 0, errors
    assert how != "disk" or process.returncode == 0 or "free space" in errors, errors
    return process.returncode != 0


@pytest.mark.skipif(not psutil.LINUX, reason="only Linux can limit the files of a running process")
def test_a_run_that_is_interrupted_at_random_ends_as_an_undisturbed_one(study, local_study, telegram):
    chance, done = random.Random(SEED), Counter()
    telegram.tangled_world(5 + SEED, size=80)
    calm = study(seeded(telegram, 1))
    calm.run()
    export, graph, requests = calm.exported(), calm.everything(), len(telegram.requests)
    telegram.latency = lambda: random.random() * 0.02
    while done.total() < INTERRUPTIONS:
        telegram.requests.clear()
        telegram.fault = unreliable(random.Random(chance.random()))
        is_own, so_far = IS_LONG and chance.random() < 0.3, done.total()
        project = (local_study if is_own else study)(seeded(telegram, 4))
        project.status()
        while interrupted(project, chance, how := chance.choices(["kill", "disk", "Neo4j"], [6, 3, 2 * is_own])[0]):
            done[how] += 1
        assert project.exported() == export
        assert project.everything() == graph
        # Four accounts are in flight, and a missing one takes five requests.
        assert len(telegram.requests) <= requests * 1.2 + (done.total() - so_far) * 4 * 5
        if is_own:
            project.db_stop()
        print(done, flush=True)


def test_changed_markup_is_an_error_and_never_an_empty_channel(study, telegram):
    telegram.channel("harbour")
    answer = telegram.answer
    telegram.answer = lambda call: (
        200,
        answer(call)[1].replace("tgme_widget_message", "tg_post").replace("data-post", "data-p"),
    )
    project = study(telegram.config(["harbour"], connector={"retries": 0}))
    project.hop()
    assert project.states()["telegram:harbour"] in ("failed", "selected")


def test_hostile_handles_stay_text_from_the_reply_to_the_export_and_can_be_forgotten(study, api):
    handles = ["x" * 2**20, "a\x00b", "`) DETACH DELETE n //", "'\"<b>&amp;]]>", "\x1b[2J", "=1+1"]
    api.answer = lambda call: (200, [{"to": handle} for handle in handles] * (call.path == ["a"]))
    table = {"type": "request", "base_url": api.url, "endpoint": "$node_name", "requests_per_second": 2000}
    project = study(one_layer({"out": table}, {"edges": {"target": "out.to", "type": "follow"}}, ["a"], hops=2))
    project.run()
    keys = set(project.nodes())
    assert len(keys) == 7 and keys > {f"g:{handle}" for handle in handles[1:]}
    assert len(project.ties()) == 6 and project.rebuilds_the_same()
    assert project.forget("g:=1+1").accounts == ["g:=1+1"]
    assert set(project.nodes()) == keys - {"g:=1+1"}
