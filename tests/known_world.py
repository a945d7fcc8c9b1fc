"""A world small enough to work out every answer by reading. Message N is of day N of 2026."""

from fake_telegram import post
from fake_youtube import key_of, video_id, watch

HARBOUR, FERRY, PIER, FAR, GONE, SPAM = (
    f"telegram:{name}" for name in ("harbour", "ferry", "pier", "faraway", "gone", "spam")
)
STUDIO, OTHER, VIDEO = key_of("studio"), key_of("other"), f"youtube:{video_id('studio', 1)}"
FILES = {"annotations.csv": f"key,Party\n{HARBOUR},Green\n{STUDIO},Green\n{FERRY},Blue\n{FAR},Red\n{SPAM},Red\n"}
TIES = {
    (HARBOUR, "mention", FERRY): 1,
    (HARBOUR, "forward", FERRY): 2,
    (HARBOUR, "link", STUDIO): 1,
    (HARBOUR, "mention", GONE): 1,
    (FERRY, "forward", HARBOUR): 1,
    (FERRY, "mention", PIER): 1,
    (FERRY, "link", STUDIO): 1,
    (PIER, "forward", HARBOUR): 1,
    (PIER, "mention", FAR): 1,
    (PIER, "reply", PIER): 1,
    (STUDIO, "link", HARBOUR): 1,
    (STUDIO, "follow", OTHER): 1,
}


def set_up(telegram, youtube):
    story = ["https://www.news.example/a/?utm_source=x"]
    telegram.channel(
        "harbour",
        post(1, "Go and vote #Wahl", links=story),
        post(2, links=["ferry"]),
        post(3, "Timetable", forward="ferry/1"),
        post(10, "Fares", forward="ferry/2"),
        post(11, links=[watch("studio", 1), "https://bit.ly/one"]),
        post(12, links=["spam", "gone"]),
        subscribers=1000,
    )
    telegram.channel(
        "ferry",
        post(1, "Timetable"),
        post(2, "Fares"),
        post(4, "Go and vote #Wahl", forward="harbour/1", links=story),
        post(5, links=["pier"]),
        post(6, links=[watch("studio", 1), "https://bit.ly/two"]),
    )
    telegram.channel(
        "pier",
        *map(post, range(1, 5)),
        post(7, "Go and vote #Wahl", forward="harbour/1", links=story),
        post(8, "#WAHL #boats", links=["faraway", "http://news.example/b"]),
        post(9, reply_to="https://t.me/pier/8"),
    )
    telegram.channel("spam", subscribers=5)
    youtube.channel("studio", "See https://t.me/harbour and http://news.example/a#top", subscriptions=["other"])
    youtube.channel("other", "Nothing")
    config = telegram.config([], connector={"max_messages": 6}, filter={"min_followers": 50})
    seeds = {"telegram": [{"Anna": "harbour"}, {"Ben": "ferry"}], "youtube": [{"Anna": "@studio"}]}
    return youtube.beside(config | {"name": "known", "seeds": seeds, "stop": {"hops": 2}})
