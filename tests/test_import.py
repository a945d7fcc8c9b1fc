"""Importing files, and crawling them as a layer's source."""

import io
import json
import re
import zipfile
from pathlib import Path

import pytest
from fake_platforms import FakeTwitter, day
from fake_telegram import post

from layercrawl import ConfigError
from layercrawl.crawl import importing
from layercrawl.importing import dataset

X = FakeTwitter
HARBOUR, FERRY, PIER = (f"twitter:id:{number}" for number in (100, 101, 102))


def lines(*items):
    return "".join((item if isinstance(item, str) else json.dumps(item)) + "\n" for item in items)


@pytest.fixture
def x():
    with FakeTwitter() as fake:
        yield fake


def flat(x, name, number, **more):
    return x.tweet(name, number) | {"author": x.user(name)} | more


def tweets(x):
    retweet = {"text": "RT @Harbour: Po…", "referenced_tweets": [{"type": "retweeted"} | flat(x, "harbour", 5)]}
    return lines(
        flat(x, "harbour", 5), '{"id": "6", "te', flat(x, "pier", 8, **retweet), "", {"id": "9"}, flat(x, "harbour", 5)
    )


def test_a_file_is_recognised_its_faults_are_located_and_twice_adds_nothing(study, x):
    project = study("name: empty", {"some.txt": tweets(x).encode() + b"\xff\xfe\n"})
    done = project.cli("import", "some.txt", "--layer", "x")
    assert "imported twarc2 data of 2 accounts into twitter" in done.stdout
    assert "2 items left out, at line 2, 7: not a whole JSON object" in done.stderr and "at line 5" in done.stderr
    assert project.stored_edges() == {
        ("twitter:5", "mention", FERRY),
        ("twitter:5", "link", "telegram:lighthouse"),
        ("twitter:8", "repost", "twitter:5"),
        ("twitter:8", "forwarded_link", "telegram:lighthouse"),
    }
    assert project.nodes("Message")["twitter:8"]["text"] == "Post 5 by harbour"
    assert project.fetched() == {"id:100": 1, "id:102": 1} and project.nodes()[FERRY]["aliases"] == ["twitter:ferry"]
    before = project.everything()
    assert project.import_file(project.folder / "some.txt").hop is None
    assert project.everything() == before and project.rebuilds_the_same()
    assert sorted(path.name for path in (project.folder / ".layercrawl").glob("import*")) == []


@pytest.mark.parametrize("import_first", [True, False])
def test_two_routes_give_one_node_and_the_crawl_wins(study, x, import_first):
    old = flat(x, "harbour", 5)
    old["author"] |= {"public_metrics": {"followers_count": 1}}
    project = study(x.config("harbour", layer={"sampler": "none"}), {"old.jsonl": lines(old)})
    steps = [lambda: project.import_file(project.folder / "old.jsonl"), project.hop]
    for step in steps if import_first else steps[::-1]:
        step()
    account = project.nodes()[HARBOUR]
    assert (account["followers"], account["source"], account["seed"], account["truncated"]) == (
        7,
        "twitter",
        True,
        False,
    )
    assert len(project.nodes("Message")) == 5 and "twitter:harbour" not in project.nodes()
    assert project.hop().hop is None and project.rebuilds_the_same()


def test_a_data_set_is_crawled_and_says_whom_it_lacks(study, x):
    config = {"seeds": {"x": ["Pier"]}, "layers": {"x": {"connector": {"type": "dataset", "path": "t.jsonl"}}}}
    project = study(config, {"t.jsonl": tweets(x)})
    project.hop()
    assert project.fetched() == {"id:102": 1}
    project.hop()
    assert "its source lacks 100% of the selected accounts" in project.cli("hop").stdout
    assert project.nodes()["x:id:101"]["reason"] == "not in t.jsonl" and project.rebuilds_the_same()


def test_an_import_that_is_cut_off_is_finished_by_the_next(study, x, monkeypatch):
    file = {"t.jsonl": lines(*(flat(x, ("harbour", "pier")[number % 2], number) for number in range(1, 40)))}
    monkeypatch.setattr(dataset, "ROWS_PER_PAGE", 3)
    project, pages = study("layers: {twitter: }", file), importing._pages

    def cut_off(source):
        yield from list(pages(source))[:6]
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(importing, "_pages", cut_off)
        project.import_file(project.folder / "t.jsonl")
    assert 0 < len(project.nodes("Message")) < 39
    project.import_file(project.folder / "t.jsonl")
    assert len(project.nodes("Message")) == 39 and project.rebuilds_the_same()
    assert "holds only what is imported" in project.hop().idle["twitter"]


def test_telethon_and_the_web_preview_meet(study, telegram):
    def message(number, **more):
        peer = {"_": "PeerChannel", "channel_id": 77}
        return {"_": "Message", "id": number, "peer_id": peer, "date": f"{day(number):%Y-%m-%d %H:%M:%S}", **more}

    forward = {"from_id": {"_": "PeerChannel", "channel_id": 88}, "channel_post": 1, "date": "2026-01-01 12:00:00"}
    files = {
        "77.jsonl": lines(
            message(1, message="🌍 by @Pier", entities=[{"_": "MessageEntityMention", "offset": 6, "length": 5}]),
            message(3, grouped_id=5, fwd_from=forward, message="An album"),
            message(2, grouped_id=5, fwd_from=forward, message=""),
        ),
        "profiles.jsonl": lines(
            {"_": "Channel", "id": 77, "username": "Harbour"}, {"_": "Channel", "id": 1, "username": "far"}
        ),
    }
    telegram.channel("ferry", post(1, links=["harbour/3"]), number=88)
    project = study(telegram.config(["ferry"]), files)
    project.import_file(project.folder / "77.jsonl")
    project.hop()
    assert project.stored_edges() == {
        ("telegram:harbour/1", "mention", "telegram:pier"),
        ("telegram:harbour/2", "forward", "telegram:ferry/1"),
        ("telegram:ferry/1", "link", "telegram:harbour/2"),
    }
    assert "telegram:far" not in project.nodes() and project.rebuilds_the_same()


def test_of_a_whole_telegram_account_only_public_chats_are_read(study):
    def chat(kind, number, text):
        said = {
            "id": 1,
            "type": "message",
            "date_unixtime": "1767268800",
            "text_entities": [{"type": "plain", "text": text}],
        }
        return {"name": text, "type": kind, "id": number, "messages": [said]}

    whole = {"about": "", "chats": {"list": [chat("personal_chat", 1, "Dear mum"), chat("public_channel", 2, "News")]}}
    project = study("name: empty", {"result.json": json.dumps(whole, indent=1)})
    assert project.import_file(project.folder / "result.json").skipped.counts == {"in a private chat": 1}
    assert list(project.nodes("Message")) == ["telegram:id:2/1"] and b"Dear mum" not in project.stored_bytes()


def test_content_library_columns_can_be_renamed(study):
    table = (
        "id;creation_time;Caption;post_owner.id;post_owner.username;surface.id;shared_post_id;statistics.views\n"
        "0123456789012345678;2026-01-02T10:00:00+01:00;See t.me/ferry;1;Harbour;2;5;\n9;yesterday;;1;Harbour;1;;\n"
    )
    project = study("name: empty", {"mcl.csv": table})
    with pytest.raises(ConfigError, match="Name one with --layer"):
        project.import_file(project.folder / "mcl.csv")
    assert "at line 3" in project.cli("import", "mcl.csv", "--layer", "facebook", "--column", "text=Caption").stderr
    own = "facebook:mcl:0123456789012345678"
    assert {edge[1:] for edge in project.stored_edges() if edge[0] == own} == {
        ("link", "telegram:ferry"),
        ("posted_in", "facebook:mcl:2"),
        ("repost", "facebook:mcl:5"),
    }
    assert project.nodes("Message")[own].keys().isdisjoint({"views", "url"}) and project.fetched() == {"harbour": 1}


def test_an_edge_list_and_our_own_graphml(study, known):
    project = known
    project.export(project.folder / "all.graphml")
    ties, names = (
        project.ties(),
        {key: node.get("name") for key, node in project.nodes().items() if "rejected" not in node},
    )
    files = {
        "all.graphml": (project.folder / "all.graphml").read_bytes(),
        "e.csv": "source,target,weight\na,b,1\na,,1\na,b,2\nb,c,x\n",
    }
    project = study("name: empty", files)
    for layer in ("telegram", "youtube"):
        assert project.import_file(project.folder / "all.graphml", layer).format == "GraphML"
    assert project.ties() == ties
    assert all(project.nodes()[key]["name"] == name for key, name in names.items() if name)
    report = project.import_file(project.folder / "e.csv", "g")
    assert project.ties("g") == {("g:a", "follow", "g:b"): 3} and sorted(report.skipped.places.values()) == [[3], [5]]
    assert project.import_file(project.folder / "e.csv", "g").hop is None and project.rebuilds_the_same()


@pytest.mark.parametrize(
    "content, layer, complaint",
    [
        ('{"id": "1", "author_id": "2", "text": "Hi"}', "telegram", "twarc2 data from twitter"),
        ('{"colour": "red"}', "telegram", "this JSON is not as"),
        ('{"id": "1", "author_id": "2"}', "twitter", "there is nothing to import"),
        ("<graphml><graph><node id='a'>", "g", "f:1: this is not whole XML"),
        ("source,target\na,b", "a b", "cannot name a layer"),
        ("", "g", "holds no edges"),
    ],
)
def test_a_wrong_file_is_refused_before_anything_is_stored(local_study, content, layer, complaint):
    project = local_study("name: empty", {"f": content})
    with pytest.raises(ConfigError, match=complaint):
        project.import_file(project.folder / "f", layer)
    assert project.db_status() is None


def test_the_manuals_example_of_donated_downloads(study):
    def download(*names):
        following = {"relationships_following": [{"string_list_data": [{"value": name}]} for name in names]}
        with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
            archive.writestr("connections/followers_and_following/following.json", json.dumps(following))
            archive.writestr("messages/inbox/message_1.json", '{"text": "Dear mum"}')
        return file.getvalue(), json.dumps(following).encode()

    manual = (Path(__file__).parent.parent / "docs/importing.md").read_text(encoding="utf-8")
    project = study(re.search(r"## Donated.*?```yaml\n(.*?)```", manual, re.S)[1])
    (project.folder / "donations").mkdir()
    (project.folder / "donations/p01.zip").write_bytes(download("Harbour", "ferry")[0])
    (project.folder / "donations/p02.json").write_bytes(download("harbour")[1])
    project.run()
    pairs = [("p01", "harbour"), ("p01", "ferry"), ("p02", "harbour")]
    assert set(project.ties()) == {(f"donors:{donor}", "follow", f"instagram:{name}") for donor, name in pairs}
    assert b"Dear mum" not in project.stored_bytes()


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
@pytest.mark.parametrize("files", [1, 2])
def test_a_link_with_a_former_name_gives_a_post_no_second_author(study, order, files):
    def tweet(number, name, **more):
        author = {"id": str(number), "username": name}
        line = {"id": f"90{number}", "author_id": author["id"], "author": author, "text": "Hello", **more}
        return json.dumps(line | {"created_at": "2026-01-01T00:00:00Z"}) + "\n"

    link = {"urls": [{"url": "https://t.co/a", "expanded_url": "https://x.com/formerly/status/901"}]}
    lines = [
        tweet(1, "ferry", entities={"mentions": [{"id": "3", "username": "pier"}]}),
        tweet(2, "harbour", entities=link),
    ]
    project = study("name: x")
    for part in [order] if files == 1 else zip(order):
        (project.folder / "t.jsonl").write_text("".join(lines[at] for at in part), "utf-8")
        project.import_file(project.folder / "t.jsonl")
    assert set(project.ties()) == {
        ("twitter:id:2", "link", "twitter:id:1"),
        ("twitter:id:1", "mention", "twitter:id:3"),
    }
    assert project.rebuilds_the_same()
