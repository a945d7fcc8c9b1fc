"""Puts a collection's record into prose."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import datetime
from typing import Any, NamedTuple

from layercrawl.reporting import counted

Record = dict[str, Any]
FRAMEWORK = 'Kessling and Münch, "Riding the Spider"'
_SOURCES = {
    "telegram": "Telegram's public web preview",
    "youtube": "YouTube's Data API or its feeds",
    "bluesky": "Bluesky's public API",
    "mastodon": "the API of each account's Mastodon instance",
    "tiktok": "TikTok's Research API",
    **dict.fromkeys(("twitter", "x"), "X's API v2"),
    "instagram": "the business discovery of Meta's Graph API",
    "facebook": "Meta's Graph API for Pages",
    "web": "websites' home pages and feeds",
    "edgelist": "an edge list",
    "dataset": "an existing data set",
    "tables": "sources described in the config",
    **dict.fromkeys(("telegram_demo", "youtube_demo"), "layercrawl's fictional demonstration"),
}
_SAMPLERS = {
    "bfs": "breadth-first search",
    "dfs": "depth-first search",
    "snowball": "snowball sampling (Goodman 1961)",
    "forest_fire": "forest fire sampling with a burn test (Coscia and Rossi 2018)",
    "forest_fire_geometric": "geometric forest fire sampling (Leskovec and Faloutsos 2006)",
    "random_walk": "a random walk",
    "metropolis_hastings": "a Metropolis-Hastings random walk (Gjoka et al. 2010)",
    "non_backtracking": "a non-backtracking random walk (Lee, Xu and Eun 2012)",
    "frontier": "frontier sampling (Ribeiro and Towsley 2010)",
    "reservoir": "neighbour reservoir sampling (Lu and Bressan 2012)",
    "rank_degree": "rank degree sampling (Voudigari et al. 2016)",
    "radices": "rank degree sampling as in RADICES (Münch et al. 2021)",
    "spikyball": "spikyball sampling (Ricaud, Aspert and Miz 2020)",
    "degree": "ranking candidates by degree",
    "random": "simple random sampling of the candidates",
    "cypher": "a query of our own",
    "manual": "hand",
    "actors": "following known actors from other layers",
}
_NO_PART_OF_THE_METHOD = {"type", "concurrency", "retries", "timeout", "requests_per_second", "tables"}
REASONS_SHOWN = 5


class Methods(NamedTuple):
    text: str  # Markdown
    record: Record


def write_methods(record: Record) -> Methods:
    layers = dict.fromkeys(layer for hop in record["hops"] for layer in hop["layers"])
    paragraphs = [_overview(record), *(_layer(record, layer) for layer in layers), _processing(record)]
    texts = (" ".join(each) for each in paragraphs)
    return Methods("\n\n".join(["## Data collection", *filter(None, texts)]) + "\n", record)


def _listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def _time(text: str) -> str:
    return f"{datetime.fromisoformat(text):%Y-%m-%d %H:%M:%S}"


def _settings(settings: Record) -> str:
    def is_told(name: str, value: Any) -> bool:
        return name not in _NO_PART_OF_THE_METHOD and value not in (None, "", [], {}) and "****" not in str(value)

    def shown(value: Any) -> str:
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)

    flat = {
        name: {k: v for k, v in value.items() if v} if isinstance(value, dict) else value
        for name, value in settings.items()
    }
    told = [f"{name}: {shown(value)}" for name, value in flat.items() if is_told(name, value)]
    return f" ({'; '.join(told)})" if told else ""


def _overview(record: Record) -> Iterator[str]:
    hops = record["hops"]
    versions, seeds = (
        dict.fromkeys(map(read, hops))
        for read in (lambda hop: hop["version"], lambda hop: str(hop["config"]["random_seed"]))
    )
    ended = max(hop["ended"] or hop["started"] for hop in hops)
    yield (
        f"Data were collected between {_time(hops[0]['started'])} and {_time(ended)} UTC, "
        f"in {counted(len(hops), 'hop')}, with layercrawl {_listed(versions)}, "
        f"which builds on the framework of {FRAMEWORK}."
    )
    yield f"The random seed was {_listed(seeds)}."
    for hop in hops:
        if hop["changes"] and hop["kind"] != "import":
            yield f"Before hop {hop['hop']}, the configuration was changed: {'; '.join(hop['changes'])}."
        if hop["ended"] is None:
            yield f"Hop {hop['hop']} is unfinished."
    if changed := record["changed_since_the_last_hop"]:
        yield f"After the last hop, it was changed: {'; '.join(changed)}."


def _layer(record: Record, name: str) -> Iterator[str]:
    hops = [hop for hop in record["hops"] if name in hop["layers"]]
    crawled = [hop for hop in hops if hop["kind"] != "import"]
    yield f"**{name}.**"
    for about in (hop["import"] for hop in hops if hop["import"]):
        yield f"The file {about['file']} ({about['format']}; SHA-256 {about['sha256'][:16]}…) was imported."
    if crawled:
        yield from _crawl(record, name, crawled)
    counts = record["graph"][name]
    outcomes = [
        f"{number:,} {state}" for state, number in counts["accounts"].items() if number and state != "discovered"
    ]
    yield (
        f"The layer holds {counted(sum(counts['accounts'].values()), 'account')} "
        f"({', '.join(outcomes) or 'none fetched'}; "
        f"{counts['accounts']['discovered']:,} known only from others), {counted(counts['messages'], 'message')} "
        f"and {counted(counts['edges'], 'edge')}."
    )
    for gap, words in (("truncated", "Reading was cut short for"), ("failed", "Fetching failed for")):
        if reasons := Counter(
            {row["reason"]: row["accounts"] for row in record["gaps"] if (row["layer"], row["gap"]) == (name, gap)}
        ):
            why = "; ".join(f"{number:,}: {reason}" for reason, number in reasons.most_common(REASONS_SHOWN))
            yield f"{words} {counted(reasons.total(), 'account')} ({why})."
    applied = record["applied"][name]
    if applied["parser"]:
        yield f"We added parser rules of our own: `{json.dumps(applied['parser'], ensure_ascii=False)}`."
    if applied["filter"]:
        rejected = _listed(counted(number, kind.removesuffix("s")) for kind, number in counts["rejected"].items())
        yield f"Filters{_settings(applied['filter'])} exclude {rejected}."


def _crawl(record: Record, name: str, hops: list[Record]) -> Iterator[str]:
    """Settings are those of the first hop that used them; the first paragraph has the changes."""
    own, config = [hop["layers"][name] for hop in hops], hops[0]["config"]
    layer, requests = config["layers"][name], sum(each["requests"] for each in own)
    sources = [
        f"{_SOURCES.get(each['type'], each['type'])}{_settings(each)}"
        for key in ("connector", "fallback")
        if (each := layer.get(key))
    ]
    yield f"Accounts were read from {', or else from '.join(sources)}, with {counted(requests, 'request')}."
    if window := config["window"] | layer.get("window", {}):
        yield f"Messages were collected {' '.join(f'{end} {_time(at)}' for end, at in window.items())} UTC."
    searches = [f'a search for "{query}"' for each in own for query in each["searches"]]
    if (
        starts := [counted(record["seeds"][name], "seed")] * (name in record["seeds"]) + searches
        if name in record["seeds"]
        else searches
    ):
        yield f"The crawl started from {_listed(starts)}."
    selected = Counter[str]()
    for hop, each in zip(hops, own, strict=True):
        selected.update(
            {
                _sampler(hop["config"], slot): number
                for slot, number in each["selected_by"].items()
                if not slot.endswith("/seeds")
            }
        )
    for sampler, number in selected.items():
        yield f"We selected {counted(number, 'account')} by {sampler}."
    for kind, words in (("refresh", "Known accounts were read again"), ("retry", "Failed accounts were tried again")):
        if again := [f"hop {hop['hop']} ({_time(hop['started'])})" for hop in hops if hop["kind"] == kind]:
            yield f"{words} in {_listed(again)}."
    if most := max(each["opted_out"] for each in own):
        yield f"At least {counted(most, 'account')} had opted out of being collected, and were left out."
    stops = [stop for stop in record["stops"] if name in stop["layers"] and stop["hop"] >= hops[-1]["hop"]]
    if stops:
        yield f"The crawl ended because {stops[-1]['layers'][name].partition(';')[0]}."
    if pending := record["pending"].get(name):
        yield f"Of those selected, {pending:,} are still to be fetched."


def _sampler(config: Record, slot: str) -> str:
    owner, _, rule = slot.partition("/")
    rule, _, number = rule.partition("#")
    listed = [config["sampler"]] if owner == "*" else config["layers"][owner].get("sampler", [])
    alike = [each for each in listed if rule.startswith(each["type"])]
    settings = alike[min(int(number or 1), len(alike)) - 1] if alike else {}
    usual = {"forest_fire": {"p_burn": 0.5}, "forest_fire_geometric": {"p_forward": 0.7}}.get(rule, {})
    query = {"query": text} if (text := config.get("queries", {}).get(slot)) else {}
    words = _SAMPLERS.get(rule) or _SAMPLERS.get(settings.get("type", "")) or f"the sampler {rule}"
    return words + " across the layers" * (owner == "*") + _settings(usual | settings | query)


def _processing(record: Record) -> Iterator[str]:
    if record["codings"]:
        yield f"Candidates were coded by hand, in {counted(record['codings'], 'list')}."
    if accounts := record["actors"]["accounts"]:
        how = {"seed": "named in the seeds", "manual": "assigned by hand", "matched": "matched automatically"}
        parts = _listed(f"{number:,} {how[source]}" for source, number in accounts.items())
        yield f"We linked accounts into {counted(record['actors']['actors'], 'actor')}. Their accounts: {parts}."
    for each in record["matchings"]:
        if each["kind"] == "actors":
            yield f"Matching ran in its {each['mode']} mode, after hop {each['after_hop']}."
        else:
            copies = counted(each["links"], "message")
            yield f"After hop {each['after_hop']}, we linked {copies} to earlier ones, as inferred copies."
    if erased := sum(each["accounts"] for each in record["erasures"]):
        yield f"We erased {counted(erased, 'account')} from the collection, which the counts of the graph leave out."
