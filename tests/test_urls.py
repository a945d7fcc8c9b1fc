import random
from pathlib import Path

import pytest

from layercrawl.links.recognising import PLATFORMS, classify, destination, urls_in

CASES = [
    line.split("\t")
    for line in (Path(__file__).parent / "data" / "url-cases.tsv").read_text(encoding="utf-8").splitlines()[1:]
]


def test_every_listed_url_is_read_as_listed():
    def read(url):
        link = classify(url)
        return [url, link.platform or "", link.kind, link.account or "", link.message or ""]

    assert [read(case[0]) for case in CASES] == [case[:5] for case in CASES]


def test_the_url_stored_on_a_node_leads_back_to_it():
    for _, platform, kind, account, message, *_ in CASES:
        if kind == "account" and not account.endswith("@example.org"):  # an unlisted Mastodon instance
            assert classify(PLATFORMS[platform].account_url(account)).account == account
        elif kind == "message" and platform != "facebook":  # there, a bare number may be a page or a post
            assert classify(PLATFORMS[platform].message_url(account, message)).message == message


@pytest.mark.parametrize(
    ("url", "platform", "account", "message"),
    [
        ("https://www.youtube.com/redirect?q=https%3A%2F%2Ft.me%2FHarbour", "telegram", "harbour", None),
        ("https://l.facebook.com/l.php?u=https%3A%2F%2Ft.me%2Fharbour%2F7", "telegram", "harbour", "7"),
        ("at://did:plc:abc123/app.bsky.feed.post/3kxyz", "bluesky", "did:plc:abc123", "3kxyz"),
        ("tg:resolve?domain=harbour", "telegram", "harbour", None),
        ("https://www.youtube.com/@हिन्दी", "youtube", "@हिन्दी", None),
        ("https://t.me/harbour/007", "telegram", "harbour", "7"),
        ("mailto:someone@t.me", None, None, None),
        ("https://developers.facebook.com/docs", "facebook", None, None),
    ],
)
def test_wrappers_and_rarer_forms(url, platform, account, message):
    link = destination(url)
    assert (link.platform, link.account, link.message) == (platform, account, message)


def test_urls_are_found_in_running_text():
    text = "See t.me/harbour, (https://youtu.be/abcdefghi_-) and mail me@example.org/x."
    assert urls_in(text) == ["t.me/harbour", "https://youtu.be/abcdefghi_-"]


def test_mangled_urls_never_raise_or_name_an_empty_node():
    chance = random.Random(1)
    for url, *_ in CASES * 30:
        cut = chance.randrange(len(url))
        link = destination(url[:cut] + chance.choice(["", "/", "[", "%", "@", "\0", "²", " ", ":"]) + url[cut + 2 :])
        assert link.kind != "account" or link.account
        assert link.kind != "message" or link.message
