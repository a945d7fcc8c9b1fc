"""Writes the commented config that a new project starts from."""

import json
import secrets
import tempfile
from collections.abc import Sequence
from pathlib import Path

from layercrawl.config import schema
from layercrawl.config.loader import FILE_NAME, load_config
from layercrawl.config.seeds import read_seeds
from layercrawl.errors import ConfigError, closest
from layercrawl.files import replacing
from layercrawl.links.recognising import OTHER_NAMES, destination
from layercrawl.naming import Naming

_CONNECTORS = {
    "telegram": """\
      type: telegram          # the public web preview; no login
      # max_messages: 200     # the newest of each channel; no limit if the window has a `since`
      # requests_per_second: 1
""",
    "youtube": """\
      type: youtube           # with no key: only the 15 newest videos, and only of channels given as UC...
      # api_key: ${YOUTUBE_API_KEY}   # and the line YOUTUBE_API_KEY=... in a file called .env
      # max_messages: 200     # the newest videos of each channel; no limit if the window has a `since`
""",
    "bluesky": """\
      type: bluesky           # no login
      # read: [posts, follows]   # add followers only if you need them: they are many, and mostly private persons
""",
    "mastodon": """\
      type: mastodon          # no login; write accounts as name@instance
      # read: [posts, parents, follows]
""",
    "tiktok": """\
      type: tiktok            # the Research API; put both values in a file called .env
      client_key: ${TIKTOK_CLIENT_KEY}
      client_secret: ${TIKTOK_CLIENT_SECRET}
""",
    "twitter": """\
      type: twitter           # X; put the token in a file called .env
      bearer_token: ${X_BEARER_TOKEN}
      max_items: 1000         # X bills for each post and account: the most for the whole project
""",
    "instagram": """\
      type: instagram         # the Graph API; put both values in a file called .env
      access_token: ${META_ACCESS_TOKEN}
      user_id: ${INSTAGRAM_USER_ID}
""",
    "facebook": """\
      type: facebook          # the Graph API; put the token in a file called .env
      access_token: ${META_ACCESS_TOKEN}
""",
    "web": """\
      type: web               # home pages and feeds; an account is a domain
      # expand_short_links: true
""",
    "edgelist": """\
      type: edgelist
      path: edges.csv         # columns: source, target; optional weight, kind, target_layer
      # direction: out        # or in, or both
""",
}
_LAYER = """\
  {name}:
    connector:
{connector}\
    # filter:                 # what to keep
    #   min_followers: 1000
    #   keywords: [election, vote]
    #   edges: ["edge.kind <> 'mention'"]
    sampler: snowball         # every candidate; or {{type: degree, k: 50}}, forest_fire, spikyball, random_walk
"""
_FILE = """\
name: {name}
random_seed: {random_seed}     # the same number and the same replies give the same sample
# window: {{since: 2026-01-01, until: 2026-06-30}}

# Where the crawl starts: names, URLs, or 'Name of the actor': account. Or a CSV file in place of the list.
seeds:
{seeds}
layers:
{layers}
# `layercrawl run` hops until one of these holds. With none, it fetches the seeds and shows what comes next.
# stop: {{hops: 3, accounts: 500}}   # also: requests, time
"""
_IGNORED = "# Secrets, and the database, which can be rebuilt.\n.env\n.layercrawl/\n"


def _quoted(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def create_project(folder: Path, layers: Sequence[str], seeds: Sequence[str]) -> Path:
    """A seed goes to its URL's platform, else to the first layer."""
    layers = list(dict.fromkeys(OTHER_NAMES.get(layer, layer) for layer in layers))
    for layer in layers:
        if layer not in _CONNECTORS and (close := closest(layer, _CONNECTORS, likeness=0.7)):
            raise ConfigError(f'--layer: unknown platform "{layer}". Did you mean "{close}"?')
    by_layer: dict[str, list[str]] = {layer: [] for layer in layers}
    for seed in seeds:
        by_layer.setdefault(destination(seed).platform or layers[0], []).append(seed)
    text = _FILE.format(
        name=_quoted(folder.resolve().name),
        random_seed=fresh_random_seed(),
        seeds="".join(
            f"  {_key(layer)}:\n" + ("".join(f"    - {_quoted(seed)}\n" for seed in listed) or "    # - an_account\n")
            for layer, listed in by_layer.items()
        ),
        layers="".join(
            _LAYER.format(name=_key(layer), connector=_CONNECTORS.get(layer, _CONNECTORS["edgelist"]))
            for layer in layers
        ),
    )
    return write_checked_project(folder, text)


def fresh_random_seed() -> int:
    return secrets.randbelow(900_000) + 100_000


def write_checked_project(folder: Path, text: str) -> Path:
    with tempfile.TemporaryDirectory() as trial:  # wrong arguments leave no project behind
        Path(trial, FILE_NAME).write_text(_with_schema(text), encoding="utf-8")
        config, source = load_config(Path(trial))
        source.path = folder / FILE_NAME  # where seed files are looked for
        read_seeds(config, source, Naming(config.platforms()), lambda _: None)
    return write_project(folder, text)


def write_project(folder: Path, config: str) -> Path:
    if (folder / FILE_NAME).exists():
        raise ConfigError(f"{folder / FILE_NAME} exists already. Edit it, or choose another folder.")
    folder.mkdir(parents=True, exist_ok=True)
    files = {
        schema.FILE_NAME: json.dumps(schema.config_schema(), indent=1),
        FILE_NAME: _with_schema(config),
        ".gitignore": _IGNORED,
    }
    for name, text in files.items():
        if not (folder / name).exists():
            with replacing(folder / name) as file:
                file.write(text)
    return folder / FILE_NAME


def _with_schema(config: str) -> str:
    return f"# yaml-language-server: $schema={schema.FILE_NAME}\n{config}"


def _key(layer: str) -> str:
    return layer if layer.isidentifier() else _quoted(layer)
