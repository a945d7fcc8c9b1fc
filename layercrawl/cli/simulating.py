"""The commands that tell which sampler suits an API and a budget."""

from pathlib import Path
from typing import Any

import click

from layercrawl.cli.shell import FOLDER, cli, complete_layer, project, say
from layercrawl.cost import WHOLE_LIST
from layercrawl.reporting import counted

_GRAPH = "LFR, BA, SW, dLFR, dBA or dSW; or an edge list or GraphML file."


@cli.command()
@click.option("--layer", shell_complete=complete_layer, help="Needed unless there is just one.")
@click.option("--budget", required=True, metavar="TIME", help="Such as 90m, 6h or 2d.")
@click.option(
    "--goal", default="centrality", help="centrality, degree-distribution, assortativity, reciprocity or edges."
)
@click.option("--graph", help=f"In place of the crawl so far: {_GRAPH}")
@click.option("--nodes", type=int, default=100_000, show_default=True, help="Of a synthetic network.")
@click.option("--page", type=click.IntRange(1), help="Entries of a list in one request, in place of the layer's.")
@click.option("--rate", type=click.FloatRange(0, min_open=True), help="Requests a second, in place of the layer's.")
def plan(layer: str | None, budget: str, goal: str, **options: Any) -> None:
    """Rank the samplers for a layer's API, your budget and your question. It makes no request.

    layercrawl plan --layer bluesky --budget 6h --goal centrality
    layercrawl plan --budget 2d --goal degree-distribution --graph dBA
    """
    from layercrawl.cli.formats import print_table
    from layercrawl.graph.queries import Table
    from layercrawl.simulation.planning import GOALS

    found = project().plan(layer, budget=budget, goal=goal, **options)
    policy, digits = found.policy, 0 if found.goal == "edges" else 4
    lists = (
        "a list in one request" if policy.page == WHOLE_LIST else f"{policy.page:,} entries of a list in one request"
    )
    requests = counted(policy.calls_within(found.seconds), "request")
    further = f", and {policy.further_calls:,} more for each account" * bool(policy.further_calls)
    say(
        [
            f"{found.layer}: {budget} buys {requests}, with {lists}{further}.",
            f"Simulated {found.runs} times on {found.stand_in}.",
            f"Score: {GOALS[found.goal].meaning}.\n",
        ]
    )
    rows = [
        [
            each.name,
            f"{each.score:,.{digits}f} ± {each.margin:,.{digits}f}",
            each.accounts,
            each.requests,
            "within noise of the first" * (at > 0 and each.is_like_the_best),
        ]
        for at, each in enumerate(found.choices)
    ]
    print_table(Table(["sampler", "score (95%)", "accounts", "requests", ""], rows))
    then = [f"Then get the result with `{found.choices[0].then}`."] if found.choices[0].then else []
    say(
        ["", *found.caveats, "", "For the first, add to this layer in layercrawl.yaml:", "", found.yaml.rstrip(), *then]
    )


@cli.command()
@click.option("--paper", is_flag=True, help="The paper's grid: seven methods, and 100 runs.")
@click.option("--graph", "graphs", multiple=True, help=f"{_GRAPH} Default: the six.")
@click.option("--undirected", is_flag=True, help="Read the files' edges as undirected.")
@click.option(
    "--method", "methods", multiple=True, help="Such as BFS, MHRW, degree or '{type: forest_fire, p_burn: 0.3}'."
)
@click.option("--policy", "policies", multiple=True, help="One of the paper's, such as Twitter; or PAGE:SECONDS.")
@click.option("--latency", type=float, default=0, metavar="SECONDS", help="Added to each call.")
@click.option("--budget", "budgets", multiple=True, metavar="TIME", help="Default: ten, from 1h to 3d.")
@click.option("--profile", type=click.Choice(["as-published", "as-written"]), default="as-published", show_default=True)
@click.option("--runs", type=int, help="Default: 10, and with --paper 100.")
@click.option("--nodes", type=int, default=200_000, show_default=True, help="Of each synthetic network.")
@click.option("--seed", type=int, default=0)
@click.option("--output", type=FOLDER, default="simulation", show_default=True, help="The same command resumes there.")
def simulate(output: Path, **options: Any) -> None:
    """Run the API-cost benchmark of Coscia and Rossi (2018). It needs no project. Choices can be repeated.

    layercrawl simulate --paper
    layercrawl simulate --graph edges.csv --policy 100:0.2 --budget 1h --budget 6h --method FF --method degree
    """
    from layercrawl.cli.formats import print_table
    from layercrawl.cli.terminal import TerminalReporter
    from layercrawl.graph.queries import Table
    from layercrawl.simulation import benchmark, summary

    found = benchmark.simulate(output, reporter=TerminalReporter(), **options)
    lists = "out-lists only" if options["profile"] == "as-published" else "both lists"
    say([f"Profile {options['profile']}: a directed crawl reads {lists}.", f"{summary.TITLES['II']}:\n"])
    table = summary.wide(found.tables, "II").round(2) + 0.0  # never -0.0
    rows = [[method, *(f"{value:5.2f}" for value in row)] for method, row in table.iterrows()]
    print_table(Table(["method", *table.columns], rows))
    say(["", f"Wrote to {output}: {', '.join(file.name for file in found.files)}."])
