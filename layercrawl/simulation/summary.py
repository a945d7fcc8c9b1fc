"""The paper's Tables II to VI."""

import pandas as pd

from layercrawl.simulation.grid import API_CLASSES

TITLES = {
    "II": "Standardised quality by API policy; higher is better",
    "III": "Standardised quality by network; higher is better",
    "IV": "Each test on directed networks; lower is better, but for centrality",
    "V": "Each test on undirected networks; lower is better, but for centrality",
    "VI": "Standardised quality by budget in seconds; higher is better",
}
_SHARED = ("centrality", "assortative", "disassortative")


def tests_of(is_directed: bool) -> tuple[str, ...]:
    return ("ks_in", "ks_out", *_SHARED, "reciprocity") if is_directed else ("ks", *_SHARED)


def _tests(results: pd.DataFrame) -> pd.DataFrame:
    return results[results["test"].isin([*tests_of(True), *tests_of(False)])]


def standardised(results: pd.DataFrame, by: list[str], profile: str) -> "pd.Series[float]":
    """For each method, the mean over the tests of their z-scores. So a score depends on the other methods too."""
    cells = _tests(results)
    cells = cells.assign(value=cells["mean"].where(cells["test"] == "centrality", -cells["mean"]))
    groups = ["method", *by, "test"]
    if profile == "as-published":
        cells = cells.groupby(groups, sort=False)["value"].mean().reset_index()
    of_test = cells.groupby("test")["value"]
    spread = of_test.transform("std", ddof=0)
    cells = cells.assign(value=((cells["value"] - of_test.transform("mean")) / spread).where(spread > 1e-9, 0))
    return cells.groupby(groups, sort=False)["value"].mean().groupby(groups[:-1], sort=False).mean()


def papers_tables(results: pd.DataFrame, profile: str) -> pd.DataFrame:
    parts = []
    for table, level in (("II", "policy"), ("III", "graph"), ("VI", "budget_s")):
        part = standardised(results, [level], profile).reset_index().rename(columns={level: "level"})
        names = (f"{each:.10g}" if level == "budget_s" else API_CLASSES.get(each, each) for each in part["level"])
        parts.append(part.assign(table=table, level=list(names)))
    for table, is_directed in (("IV", True), ("V", False)):
        means = (
            _tests(results[results["directed"] == is_directed]).groupby(["method", "test"], sort=False)["mean"].mean()
        )
        parts.append(means.reset_index().rename(columns={"test": "level", "mean": "value"}).assign(table=table))
    whole = pd.concat(parts)[["table", "level", "method", "value"]]
    return whole.sort_values("table", kind="stable", ignore_index=True)


def wide(tables: pd.DataFrame, table: str) -> pd.DataFrame:
    own = tables[tables["table"] == table]
    return own.pivot_table(index="method", columns="level", values="value", sort=False)
