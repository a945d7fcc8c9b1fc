"""Gathers what a plan needs from a project: the layer's API, and a network to stand in for the one not yet seen."""

from layercrawl.archive.ledger import Ledger
from layercrawl.config.models import Unusable
from layercrawl.cost import WHOLE_LIST, Policy
from layercrawl.errors import ConfigError
from layercrawl.graph import paging
from layercrawl.graph.cut import Cut
from layercrawl.graph.reader import EDGE_LOAD, Reader
from layercrawl.naming import layer_of
from layercrawl.plugins import plugin
from layercrawl.reporting import counted
from layercrawl.simulation.grid import read_budget, read_graph
from layercrawl.simulation.networks import Network, of_pairs
from layercrawl.simulation.planning import Plan, rank, read_goal
from layercrawl.workspace import Workspace

USUAL_STAND_IN = "dLFR"
FEWEST_ACCOUNTS = 200  # of a crawl that is to stand in
MOST_TIES = 1_000_000  # that are read of it


def plan(
    space: Workspace,
    layer: str,
    budget: str | float,
    goal: str,
    *,
    graph: str | None,
    nodes: int,
    page: int | None,
    rate: float | None,
) -> Plan:
    seconds, goal, caveats = read_budget(budget), read_goal(goal), list[str]()
    settings = space.config.layers[layer].connector
    if isinstance(settings, Unusable):
        raise ConfigError(f"{settings.problem} For a plan, any value will do.")
    api = plugin("connectors", settings.type).api(settings)
    if not (rate := rate or api.requests_per_second):
        raise ConfigError(f"{layer} has no rate limit. Give one to plan for, as in --rate 2 --page 100.")
    policy = Policy(page or api.page or WHOLE_LIST, 1000 / rate, 0, api.further_calls, api.daily_calls)
    caveats += [api.caveat] if api.caveat and not page else []
    crawled = None if graph else _crawled(space, layer)
    policy = _as_measured(space, layer, policy, crawled, api.both_lists)
    if policy.calls_within(seconds) < policy.further_calls + 1 + api.both_lists:
        raise ConfigError("--budget: this does not buy a single account.")
    if crawled and crawled.calls(policy, api.both_lists).sum() > policy.calls_within(seconds):
        network, stand_in = crawled, "the crawl so far"
        caveats.append(
            "A partial crawl is a biased stand-in: it has too many hubs and too few ties, and favours samplers like "
            "the one that made it. Check with --graph dLFR and --graph dBA."
        )
    else:
        name, _, make = read_graph(graph or USUAL_STAND_IN, nodes, 0, undirected=False)
        network, stand_in = make(), name if graph and "." in name else f"the synthetic network {name}"
        why = "this budget would cover all of the crawl so far" if crawled else "too little has been crawled"
        caveats += [] if graph else [f"It is synthetic, since {why}. Yours may differ: check with --graph dBA."]
    if goal == "reciprocity" and not network.is_directed:
        raise ConfigError("An undirected network has no reciprocity. Choose another --graph.")
    seeds = max(1, sum(layer_of(seed.key) == layer for seed in space.blueprint.seeds))
    with space.reporter.progress("Simulating", is_brief=True):
        choices, runs = rank(
            network, policy, seconds, goal, seeds, both_lists=api.both_lists, has_counts=api.has_counts
        )
    if max(choice.accounts for choice in choices) > 0.9 * network.size:
        caveats.append(
            "This budget covers nearly all of the stand-in, so it tells the samplers apart poorly. Raise --nodes."
        )
    size = f"{counted(network.size, 'account')} and {counted(len(network.source), 'tie')}"
    return Plan(layer, goal, seconds, policy, f"{stand_in}, with {size}", runs, choices, caveats)


def _crawled(space: Workspace, layer: str) -> Network | None:
    """The ties among its fetched accounts."""
    if layer not in space.blueprint.crawled:
        return None
    reader, pairs = Reader(space.graph_to_read(), Cut.of(layer=layer, fetched=True), None), list[tuple[str, str]]()

    def read(keys: list[str]) -> list[tuple[str, str]]:
        return list(zip(*reader.ties(keys, with_days=False, with_rejected=False)[:2], strict=True))

    sources = set[str]()
    for some in paging.read_ahead(read, paging.pieces(reader.account_keys(EDGE_LOAD))):
        pairs += some
        if len(pairs) > MOST_TIES:  # then the accounts that have been read make a smaller network
            sources = {source for source, _ in pairs}
            break
    network = of_pairs(sorted(pair for pair in pairs if not sources or pair[1] in sources), is_directed=True)[0]
    return network if network.size >= FEWEST_ACCOUNTS and len(network.source) else None


def _as_measured(space: Workspace, layer: str, policy: Policy, crawled: Network | None, both_lists: bool) -> Policy:
    """What an account costs beside its lists is best told by those fetched so far."""
    ledger = Ledger(space.journal)
    used = ledger.used(layer)
    if not policy.further_calls or (finished := used.accounts - ledger.pending().get(layer, 0)) < 20:
        return policy
    for_lists = crawled.calls(policy._replace(further_calls=0), both_lists).mean() if crawled else 1 + both_lists
    return policy._replace(further_calls=max(0, round(used.requests / finished - for_lists)))
