"""A simulation's files: its results, its tables, and plots of quality against budget."""

import re
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from layercrawl.files import replacing, replacing_bytes
from layercrawl.simulation.summary import TITLES, standardised, tests_of, wide
from layercrawl.tables import inert

_MARKS = "osD^vP*X<>h"
_HOUR = 3600


def write_outputs(folder: Path, results: pd.DataFrame, tables: pd.DataFrame) -> list[Path]:
    for name, frame in (("results.csv", results), ("tables.csv", tables)):
        with replacing(folder / name) as file:
            frame.map(inert).to_csv(file, index=False, float_format="%.7g")
    with replacing(folder / "tables.md") as file:
        file.writelines(f"{line}\n" for line in _markdown(tables, results["profile"].iloc[0], results["runs"].iloc[0]))
    plots = {"quality.png": _overall(results)}
    plots |= {
        f"quality-{re.sub(r'[^A-Za-z0-9_.-]', '_', str(name))}.png": _by_test(own)
        for name, own in results.groupby("graph", sort=False)
    }
    for name, figure in plots.items():
        figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside right upper", frameon=False)
        figure.supxlabel("Budget in hours")
        with replacing_bytes(folder / name) as binary:
            figure.savefig(binary, format="png", dpi=110)
    return [folder / name for name in ("results.csv", "tables.csv", "tables.md", *plots)]


def _markdown(tables: pd.DataFrame, profile: str, runs: int) -> Iterator[str]:
    yield f"Profile `{profile}`, means of {runs:,} runs."
    for table, title in TITLES.items():
        if not (values := wide(tables, table)).empty:
            yield from (
                "",
                f"## Table {table}. {title}",
                "",
                f"| | {' | '.join(values.columns)} |",
                "|---" + "|--:" * values.shape[1] + "|",
            )
            digits = 4 if table in ("IV", "V") else 2
            yield from (
                f"| {method} | {' | '.join(f'{value:.{digits}f}' for value in row)} |"
                for method, row in values.iterrows()
            )


def _panels(count: int, title: str, *, same_scale: bool) -> tuple[Figure, list[Axes]]:
    columns = min(count, 2 if count == 4 else 3)
    rows = -(-count // columns)
    figure = Figure((3.6 * columns + 2.2, 2.9 * rows + 0.7), layout="constrained")
    figure.suptitle(title, parse_math=False)
    panels = [figure.add_subplot(rows, columns, 1)]
    panels += [
        figure.add_subplot(rows, columns, at + 1, sharey=panels[0] if same_scale else None) for at in range(1, count)
    ]
    return figure, panels


def _draw(panel: Axes, title: str, frame: pd.DataFrame, value: str) -> None:
    lines = frame.groupby(["method", "budget_s"], sort=False)[value].mean().reset_index()
    for at, (method, line) in enumerate(lines.groupby("method", sort=False)):
        mark = _MARKS[at % len(_MARKS)]
        panel.plot(line["budget_s"] / _HOUR, line[value], marker=mark, markersize=4, linewidth=1.2, label=method)
    panel.set_title(title, fontsize=10)
    panel.spines[["top", "right"]].set_visible(False)


def _overall(results: pd.DataFrame) -> Figure:
    scores = standardised(results, ["policy", "budget_s"], results["profile"].iloc[0]).reset_index()
    figure, panels = _panels(scores["policy"].nunique(), "Standardised quality; higher is better", same_scale=True)
    for panel, (policy, own) in zip(panels, scores.groupby("policy", sort=False), strict=True):
        _draw(panel, str(policy), own, "value")
    return figure


def _by_test(results: pd.DataFrame) -> Figure:
    tests = tests_of(results["directed"].iloc[0])
    figure, panels = _panels(len(tests), f"{results['graph'].iloc[0]}, the mean over the policies", same_scale=False)
    for panel, test in zip(panels, tests, strict=True):
        title = "centrality: rank correlation" if test == "centrality" else f"{test}: error"
        _draw(panel, title, results[results["test"] == test], "mean")
    return figure
