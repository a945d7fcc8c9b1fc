"""The matcher beside TF-IDF, rapidfuzz and Splink, on tables whose actors are known.

uv run python benchmarks/matching.py TABLES [--scale 1000000]
"""

import argparse
import csv
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from random import Random
from statistics import mean

sys.path.insert(0, str(Path(__file__).parent.parent / "scripts"))

from actor_tables import Row, load, lonely, measure, pairs_in, thinned
from fit_matcher import fit
from rivals import environment

from layercrawl.config.models import Mode
from layercrawl.matching.actors import Partition
from layercrawl.matching.matcher import match
from layercrawl.matching.profiles import Profile
from layercrawl.matching.weights import Weights

RIVALS = ("TF-IDF", "rapidfuzz", "Splink")
THRESHOLDS = [0.01, *(step / 20 for step in range(1, 20)), 0.99]
PLATFORMS = ("facebook", "instagram", "x", "youtube", "tiktok")


def write(rows: list[Row], path: Path) -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ("platform", "handle", "display_name", "bio"), extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return path


def timed(*command: object) -> str:
    start = time.perf_counter()
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    assert status == 0, command
    return f"{time.perf_counter() - start:.1f} | {used.ru_utime + used.ru_stime:.1f} | {used.ru_maxrss / 1024:,.0f}"


def groups(size: int, pairs: list[tuple[int, int]]) -> list[int]:
    partition = Partition[int]()
    for pair in pairs:
        partition.join(*pair)
    return [partition.of(at)[0] for at in range(size)]


def ours(rows: list[Row], mode: Mode, weights: Weights) -> tuple[float, float, float]:
    profiles = [
        Profile(f"{row['platform']}:{at}", row["platform"], [row["handle"]], row["display_name"], row["bio"])
        for at, row in enumerate(rows)
    ]
    places = {profile.key: at for at, profile in enumerate(profiles)}
    links = match(profiles, mode, weights=weights).links
    return measure(rows, groups(len(rows), [(places[link.one], places[link.other]) for link in links]))


def f1_by_threshold(rows: list[Row], pairs_file: Path) -> list[float]:
    """Of the pairs as they are, or joined into groups if that is better."""
    with pairs_file.open(encoding="utf-8") as file:
        scored = [(int(one), int(other), float(score)) for one, other, score in list(csv.reader(file))[1:]]
    true = pairs_in(rows, [row["actor_id"] for row in rows])
    results = []
    for least in THRESHOLDS:
        pairs = [(one, other) for one, other, score in scored if score >= least]
        right = sum(rows[one]["actor_id"] == rows[other]["actor_id"] for one, other in pairs)
        results.append(max(2 * right / (len(pairs) + true), measure(rows, groups(len(rows), pairs))[2]))
    return results


def invented(size: int, chance: Random) -> Iterator[Row]:
    """People with one to three accounts, whose names are as unevenly common as real ones."""
    syllables = [start + vowel + end for start in "bdfghklmnprstvwz" for vowel in "aeiou" for end in ("", *"lnrst")]
    first, last = (["".join(chance.choices(syllables, k=k)) for _ in range(n)] for k, n in ((2, 5000), (3, 200_000)))
    ranks = list(accumulate(1 / (rank + 20) for rank in range(len(last))))
    forms = ("{0}{1}", "{0}.{1}", "{0}_{1}", "{1}{0}", "{0[0]}{1}", "{0}{1}{2}", "{0}{1}_official", "real{0}{1}")
    seen = set()
    while len(seen) < size:
        name = chance.choices(first, cum_weights=ranks[: len(first)])[0], chance.choices(last, cum_weights=ranks)[0]
        for platform in chance.sample(PLATFORMS, chance.choice([1, 1, 2, 3])):
            handle = chance.choice(forms).format(*name, chance.randrange(100))
            if (platform, handle) not in seen:
                seen.add((platform, handle))
                yield {"platform": platform, "handle": handle}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, help="a folder of folders, each with accounts.csv and truth.csv")
    parser.add_argument("--scale", type=int, help="only hide the largest table among invented accounts, so many in all")
    options = parser.parse_args()
    tables = {path.parent.name: load(path.parent) for path in sorted(options.tables.glob("*/truth.csv"))}
    largest = max(tables.values(), key=len)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        source, output = folder / "accounts.csv", folder / "out.csv"
        command = (sys.executable, "-m", "layercrawl", "match", "--accounts", source, "--output", output)
        if options.scale:
            write([*largest, *invented(options.scale - len(largest), Random())], source)
            print("| Seconds | CPU seconds | MB |", f"| {timed(*command)} |", sep="\n")
            with output.open(encoding="utf-8") as file:
                found = [row["actor_id"] for row, _ in zip(csv.DictReader(file), largest, strict=False)]
            print("Precision {:.3f} and recall {:.3f} among the real accounts".format(*measure(largest, found)))
            return
        python, script = (
            environment(folder, "splink", "scikit-learn", "rapidfuzz", "pandas") / "python",
            Path(__file__).with_name("usual_matchers.py"),
        )
        write(largest, source)
        print(f"| {len(largest):,} accounts | Seconds | CPU seconds | MB |\n| layercrawl | {timed(*command)} |")
        for rival in RIVALS:
            print(f"| {rival} | {timed(python, script, rival, source, output)} |")
        print(f"\n| | {' | '.join(tables)} |")
        for rival in RIVALS:
            best = []
            for rows in tables.values():
                timed(python, script, rival, write(rows, source), output)
                best.append(max(f1_by_threshold(rows, output)))
            print(f"| F1, {rival} | {' | '.join(f'{f1:.3f}' for f1 in best)} |")
    results: dict[str, list[str]] = {}
    for left_out, rows in tables.items():
        weights = fit([each for name, each in tables.items() if name != left_out])
        results.setdefault("F1, balanced", []).append(f"{ours(rows, 'balanced', weights)[2]:.3f}")
        for title, forms in {
            "cautious": [rows],
            "cautious, 70% of accounts removed": [thinned(rows, 0.3, Random(seed)) for seed in range(5)],
            "cautious, 95% of actors with one account": [lonely(rows, 0.05, Random(seed)) for seed in range(5)],
        }.items():
            precision, recall, _ = map(mean, zip(*(ours(form, "cautious", weights) for form in forms), strict=True))
            results.setdefault(title, []).append(f"{precision:.3f}, {recall:.3f}")
    print(*(f"| {title} | {' | '.join(cells)} |" for title, cells in results.items()), sep="\n")


if __name__ == "__main__":
    main()
