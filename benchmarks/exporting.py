"""Times exports, DataFrames, saved queries and the report, beside the usual export through networkx.

uv run python benchmarks/exporting.py soc-Slashdot0902.txt.gz --seed 0
uv run python benchmarks/exporting.py --generate 100000
uv run python benchmarks/exporting.py --messages 200000
"""

import argparse
import json
import os
import random
import sys
import tempfile
from pathlib import Path

import networkx as nx
from rivals import environment
from snowball import time_command, time_process

from layercrawl import Project

NETWORKS = [f"export n.{extension}" for extension in ("graphml", "gexf", "csv", "parquet", "mpx")]
COMMON = [*NETWORKS, "export a.csv --table accounts", "report", "query --saved most_referenced"]
OF_MESSAGES = [
    "export n.graphml --since 2026-06-01",
    "export n.graphml --level messages",
    "export n.graphml --shared urls",
    "export m.csv --table messages",
    "export m.xlsx --table messages",
]
CALLS = ["export('n.graphml')", "to_networkx()", "edges()", "report()"]


def edge_list_config(folder: Path, path: Path | None, accounts: int, seed: str) -> dict[str, object]:
    if path is None:
        path = folder / "generated.txt"
        nx.write_edgelist(nx.barabasi_albert_graph(accounts, 5).to_directed(), path, data=False)
    return {"seeds": {"g": [seed]}, "layers": {"g": {"connector": {"type": "edgelist", "path": str(path.resolve())}}}}


def messages_config(folder: Path, messages: int) -> dict[str, object]:
    """A hundred to a channel. Two in five are forwards, and one in five links an article."""
    channels = [f"chan{at}" for at in range(messages // 100)]
    with (folder / "posts.jsonl").open("w", encoding="utf-8") as file:
        for number in range(messages):
            post = {
                "who": channels[number // 100],
                "id": number % 100 + 1,
                "language": "de",
                "text": "Größe & mehr " * 20,
            }
            post["at"] = f"2026-{random.randint(1, 12):02}-{random.randint(1, 28):02}T12:00:00Z"
            if (roll := random.random()) < 0.4:
                post["of"] = (
                    f"https://t.me/{channels[int(len(channels) * random.random() ** 2)]}/{random.randint(1, 100)}"
                )
            elif roll < 0.6:
                post["url"] = f"https://news.example/{random.randrange(messages // 20)}"
            print(json.dumps(post), file=file)
    properties = {"text": "text", "language": "language", "published_at": "at"}
    forwards = {"source": {"field": "id", "as": "message"}, "target": {"field": "of", "as": "url"}, "type": "forward"}
    layer = {
        "connector": {"posts": {"type": "file", "path": "posts.jsonl", "key": "who"}},
        "parser": {
            "messages": {"each": "posts", "id": "id", "urls": "url", "properties": properties},
            "edges": {"each": "posts", **forwards},
        },
    }
    return {"seeds": {"telegram": channels}, "layers": {"telegram": layer}}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("path", nargs="?", type=Path, help="an edge list in SNAP's form")
    parser.add_argument("--generate", type=int, metavar="NODES", help="a fresh scale-free graph in place of a file")
    parser.add_argument("--messages", type=int, help="fresh channels with this many messages in place of a file")
    parser.add_argument("--seed", default="0", help="the account to start from")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, project = Path(scratch), Project(scratch)
        config = (
            messages_config(folder, options.messages)
            if options.messages
            else edge_list_config(folder, options.path, options.generate, options.seed)
        )
        (folder / "layercrawl.yaml").write_text(json.dumps(config | {"stop": {"hops": 1000}}), encoding="utf-8")
        python = environment(folder / "env", "neo4j>=6,<7", "networkx", "lxml") / "python"
        try:
            project.run()
            login = {"URI": f"bolt://127.0.0.1:{project.db_start().bolt_port}", "PASSWORD": project.browser().password}
            usual = Path(__file__).resolve().with_name("usual_export.py")
            times = {"the usual export": time_process(folder, python, usual, env=os.environ | login)}
            for command in COMMON + OF_MESSAGES * bool(options.messages):
                times[f"`{command}`"] = time_command(folder, *command.split())
            for call in CALLS:
                script = f"from layercrawl import Project; Project().{call}"
                times[f"Python, `{call}`"] = time_process(folder, sys.executable, "-c", script)
            exported = project.export(folder / "n.graphml")
        finally:
            project.db_stop()
    print(f"{exported.nodes:,} accounts and {exported.edges:,} ties")
    print("| | Seconds | MB | Times as fast as the usual export |\n|---|--:|--:|--:|")
    for name, (seconds, peak) in times.items():
        print(f"| {name} | {seconds:.1f} | {peak:.0f} | {times['the usual export'][0] / seconds:.1f} |")


if __name__ == "__main__":
    main()
