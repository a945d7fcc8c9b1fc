"""Three hundred Telegram and thirty YouTube channels on six invented islands. It is the same on every machine."""

from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import product
from random import Random

from layercrawl.demo import youtube
from layercrawl.demo.pages import Channel, Post

ISLANDS = ("Arnvik", "Brisa", "Corvel", "Dunmere", "Eskal", "Farrow")
TOPICS = ("Harbour", "Council", "Ferry", "Market", "School", "Weather", "Garden", "Energy", "Theatre", "Football")
STUDIOS = ("TV", "Live", "Talk", "Film", "Clips")
FORMATS = ("News", "Watch", "Voices", "Daily", "Forum")
EVENTS = (
    "The council of {island} has put off its vote on the new {topic} budget until next week.",
    "Residents of {island} gathered this morning to talk about the future of the {topic}.",
    "A report on the {topic} of {island} says that costs have doubled within three years.",
    "Is it true that the {topic} plan for {island} was dropped? Nobody in the town hall will say.",
    "Volunteers are wanted for the {topic} festival, which {island} holds on Saturday.",
    "Der Inselrat von {island} will in der kommenden Woche über die neuen Pläne abstimmen.",
)
START = datetime(2026, 3, 1, tzinfo=UTC)


@dataclass
class World:
    channels: dict[str, Channel] = field(default_factory=dict)
    groups: set[str] = field(default_factory=set)
    on_youtube: dict[str, youtube.Channel] = field(default_factory=dict)


@cache
def invent_world() -> World:
    chance, world = Random(2026), World()
    places = list(product(ISLANDS, TOPICS, FORMATS))
    for number, (island, topic, form) in enumerate(places):
        reach = 60_000 if (topic, form) == ("Harbour", "News") else int(150 * chance.paretovariate(0.9))
        name = f"fiction_{island}_{topic}_{form}".lower()
        about = f"Fiction: an invented channel about the {topic.lower()} of {island}, an island that does not exist."
        world.channels[name] = Channel(
            name, f"{island} {topic} {form} (fiction)", 9_000_000_000 + number, min(reach, 90_000), about
        )
    channels = list(world.channels.values())
    world.groups = {f"fiction_{island.lower()}_chat" for island in ISLANDS}
    # A channel draws on a few others: mostly neighbours, and the larger the likelier.
    sources = [
        chance.choices(
            channels,
            [
                (25 if there == island else 1) * other.subscribers**0.3
                for other, (there, _, _) in zip(channels, places, strict=True)
            ],
            k=7,
        )
        for island, _, _ in places
    ]
    studios = {island: [_studio(chance, world, island, kind) for kind in STUDIOS] for island in ISLANDS}
    for neighbours in studios.values():
        for studio in neighbours:
            others = [other.id for other in (*neighbours, chance.choice(studios["Arnvik"])) if other is not studio]
            studio.featured = chance.sample(others, chance.randrange(2))
            studio.subscriptions = sorted(set(chance.sample(others, 3))) if chance.random() < 0.4 else None
    for turn in range(6000):
        at = turn if turn < len(channels) else chance.randrange(len(channels))
        island, topic, _ = places[at]
        post = _post(chance, channels[at], chance.choice(sources[at]), island, topic, turn)
        if not (post.links or post.forwarded_from) and chance.random() < 0.15:
            post.links = [_youtube_link(chance, chance.choice(studios[island]))]
        channels[at].posts.append(post)
    return world


def _studio(chance: Random, world: World, island: str, kind: str) -> youtube.Channel:
    handle = f"fiction_{island}_{kind}".lower()
    home = f"https://t.me/fiction_{island.lower()}_{chance.choice(TOPICS).lower()}_news"
    about = f"Fiction: invented videos about {island}. We are also at {home}"
    studio = youtube.Channel(
        f"UC{handle:_<22}", handle, f"{island} {kind} (fiction)", chance.randrange(200, 9000), about
    )
    for day in range(8):
        topic, form = chance.choice(TOPICS).lower(), chance.choice(FORMATS).lower()
        source = f"\nSource: https://t.me/fiction_{island.lower()}_{topic}_{form}" if chance.random() < 0.5 else ""
        text = chance.choice(EVENTS).format(island=island, topic=topic) + source
        video = youtube.Video(
            f"fiction{len(world.on_youtube):02}{day:02}",
            START - timedelta(days=8 - day),
            f"{island}: the {topic}",
            text,
        )
        video.views = chance.randrange(studio.subscribers)
        studio.videos.append(video)
    world.on_youtube[studio.id] = studio
    return studio


def _youtube_link(chance: Random, studio: youtube.Channel) -> str:
    """Mostly a video, whose address does not say whose it is."""
    video = chance.choice(studio.videos).id
    paths = [f"youtu.be/{video}", f"www.youtube.com/watch?v={video}", f"www.youtube.com/@{studio.handle}"]
    return f"https://{chance.choice(paths)}"


def _post(chance: Random, author: Channel, source: Channel, island: str, topic: str, turn: int) -> Post:
    text = chance.choice(EVENTS).format(island=island, topic=topic.lower())
    post = Post(
        len(author.posts) + 1,
        START + timedelta(minutes=21 * turn),
        text,
        views=int(author.subscribers * chance.uniform(0.1, 0.6)),
    )
    originals = [each for each in source.posts if not each.forwarded_from] if source is not author else []
    roll = chance.random()
    if roll < 0.30 and originals:
        original = chance.choice(originals[-3:])
        post.text, post.links = original.text, original.links
        post.forwarded_from = (source.title, f"https://t.me/{source.name}/{original.id}")
    elif roll < 0.42:
        post.links = [f"https://t.me/{source.name}"]
    elif roll < 0.48 and originals:
        post.links = [f"https://t.me/{source.name}/{originals[-1].id}"]
    elif roll < 0.53 and author.posts:
        post.reply_to = f"https://t.me/{author.name}/{author.posts[-1].id}"
    elif roll < 0.54:
        post.links = [f"https://t.me/fiction_{island.lower()}_{chance.choice(['chat', 'closed'])}"]
    elif roll < 0.62:
        post.links = [f"https://{island.lower()}.example/{topic.lower()}/{turn}"]
    return post
