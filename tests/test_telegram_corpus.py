"""Real pages, served on loopback and read through the whole pipeline."""

import json
from datetime import datetime
from urllib.parse import unquote

import pytest

from layercrawl.demo import pages
from layercrawl.links.recognising import destination
from layercrawl.naming import Naming
from layercrawl.platforms.telegram.markup import read_page


@pytest.fixture
def samples(corpus):
    expected = json.loads((corpus / "telegram" / "expected.json").read_text(encoding="utf-8"))
    assert len(expected) == len(list((corpus / "telegram").rglob("*.html")))

    def of(folder):
        chosen = {name: values for name, values in expected.items() if name.startswith(folder)}
        assert chosen
        return [(name, (corpus / "telegram" / name).read_bytes(), values) for name, values in chosen.items()]

    return of


def crawl(study, telegram, name, body):
    last = pages.page('<section class="tgme_channel_history"><div class="tme_no_messages_found"></div></section>')
    telegram.requests.clear()
    telegram.fault = lambda path: (200, last if "before=" in path else body) if f"/s/{name}" in path else None
    project = study(telegram.config([name]))
    project.hop()
    return project


def assert_messages(project, body, expected):
    stored = {key: node for key, node in project.nodes("Message").items() if "fetched_at" in node}
    assert sorted(int(key.rpartition("/")[2]) for key in stored) == expected["ids"]
    edges, parsed = project.stored_edges(), {message["id"]: message for message in read_page(body).messages}
    for message in expected["messages"]:
        key = f"telegram:{message['channel'].lower()}/{message['id']}"
        node, forward = stored[key], message["forwarded_from"] or {}
        if "text" in message:
            assert node.get("text") == message["text"]
        else:
            assert " ".join(node["text"].split()) == message["text_whitespace_collapsed"]
        assert node.get("published_at") == (message["datetime"] and datetime.fromisoformat(message["datetime"]))
        for name in ("views", "service", "edited", "signature", "link_preview"):
            assert node.get(name) == message[name], name
        assert node.get("forwarded_from_name") == forward.get("name")
        assert node.get("members", []) == [str(member) for member in message["album_ids"]]
        assert ("poll" in node.get("media", [])) == message["has_poll"]
        assert parsed[message["id"]]["reaction_kinds"] == message["reaction_kinds"]
        assert node.get("hashtags", []) == [unquote(url)[4:] for url in message["text_links"] if url.startswith("?")]
        links = [] if message["service"] else [*message["text_links"], message["link_preview"]]
        links = [url for url in links if url and not url.startswith("?")]
        assert set(node.get("urls", [])) == {url for url in links if not node_key(url)}
        wanted = {("forward", node_key(forward.get("href"))), ("reply", node_key(message["reply_to"]))}
        for url in links:
            is_mention = destination(url).platform == "telegram" and not destination(url).message
            wanted.add(("forwarded_link" if forward else "mention" if is_mention else "link", node_key(url)))
        albums = {alias: album for album, each in stored.items() for alias in each.get("aliases", [])}
        wanted = {(kind, albums.get(target, target)) for kind, target in wanted if target}
        assert {(kind, target) for source, kind, target in edges if source == key} == wanted


def node_key(url):
    node = url and Naming({}).linked(destination(url))
    return getattr(node, "key", node)


def test_history_pages(study, telegram, samples):
    for file, body, expected in samples("history"):
        name = expected["channel"].lower()
        project = crawl(study, telegram, name, body)
        assert_messages(project, body, expected)
        account = project.nodes()[f"telegram:{name}"]
        assert [account[each] for each in ("state", "name", "followers", "verified", "stable_id", "truncated")] == [
            *("fetched", expected["title"], expected["subscribers"], expected["verified"]),
            *(str(expected["channel_id"]), not expected["complete"]),
        ], file
        for counter, shown in expected["counters"].items():
            if not counter.startswith("subscriber"):
                assert account[f"{counter.rstrip('s')}_count"] == round(float(shown.replace("K", "e3")))
        if expected["complete"]:
            assert telegram.requests[1:] == ([f"/s/{name}?before={expected['before']}"] if expected["before"] else [])
        else:
            assert telegram.requests == [f"/s/{name}"] * 3


def test_fragments(study, telegram, samples):
    for _, fragment, expected in samples("fragments"):
        name = expected["messages"][0]["channel"].lower() if expected["messages"] else "empty"
        body = pages.page(f'<section class="tgme_channel_history">{fragment.decode()}</section>').encode()
        project = crawl(study, telegram, name, body)
        assert project.states()[f"telegram:{name}"] == "fetched"
        assert_messages(project, body, expected)


def test_cards(study, telegram, samples):
    states = {"bot": "private", "group": "private", "unknown": "missing", "channel": "failed", "post_wrapper": "failed"}
    for _, body, expected in samples("landing"):
        telegram.cards["someone"] = body
        project = study(telegram.config(["someone"]))
        project.hop()
        account = project.nodes()["telegram:someone"]
        assert account["state"] == states[expected["kind"]]
        assert account.get("name") == expected["title"]
        assert account.get("followers") == (expected["subscribers"] or expected["members"])
        assert account.get("account_type") == (expected["kind"] if expected["title"] else None)
        assert getattr(read_page(body), "has_preview", False) == expected["has_preview_link"]
