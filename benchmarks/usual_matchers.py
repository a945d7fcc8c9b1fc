"""Off-the-shelf matchers, run in an environment of their own: usual_matchers.py METHOD ACCOUNTS.csv PAIRS.csv

Each writes the pairs on different platforms that are each other's best, with their scores. An account's name is its
display name if it has one, and else its handle.
"""

import sys
from itertools import combinations

import numpy as np
import pandas as pd

method, source, output = sys.argv[1:]
table = pd.read_csv(source, keep_default_na=False, dtype=str)
folded = table["display_name"].where(table["display_name"] != "", table["handle"]).str.normalize("NFKD").str.lower()
table["clean"] = folded.str.replace(r"\d{4,}|[^a-z0-9]", "", regex=True)
table["unique_id"] = range(len(table))


def by_matrix(scores) -> pd.DataFrame:
    found = []
    for ones, others in combinations(table.groupby("platform").indices.values(), 2):
        matrix = scores(ones, others)
        best = matrix.argmax(axis=1)
        rows = np.flatnonzero(matrix.argmax(axis=0)[best] == np.arange(len(ones)))
        found.append(pd.DataFrame({"one": ones[rows], "other": others[best[rows]], "score": matrix[rows, best[rows]]}))
    return pd.concat(found)


def tfidf() -> pd.DataFrame:
    from sklearn.feature_extraction.text import TfidfVectorizer

    vectors = TfidfVectorizer(analyzer="char", ngram_range=(2, 4), dtype=np.float32).fit_transform(table["clean"])
    return by_matrix(lambda ones, others: (vectors[ones] @ vectors[others].T).toarray())


def rapidfuzz() -> pd.DataFrame:
    from rapidfuzz.process import cdist

    clean = table["clean"].to_numpy()
    return by_matrix(lambda ones, others: cdist(clean[ones], clean[others]) / 100)


def splink() -> pd.DataFrame:
    import splink.comparison_library as compare
    from splink import DuckDBAPI, Linker, SettingsCreator, block_on

    data = table[["unique_id", "platform", "clean"]].assign(start=table["clean"].str[:4], tail=table["clean"].str[-4:])
    comparisons = [
        compare.JaroWinklerAtThresholds("clean", [0.95, 0.9, 0.8, 0.7]),
        *(compare.ExactMatch(name).configure(term_frequency_adjustments=True) for name in ("start", "tail")),
    ]
    rules = [block_on("start"), block_on("tail"), block_on("substr(clean, 4, 4)")]
    settings = SettingsCreator("dedupe_only", comparisons, rules)
    linker = Linker(DuckDBAPI().register(data), settings)
    linker.training.estimate_probability_two_random_records_match([block_on("clean")], recall=0.5)
    linker.training.estimate_u_using_random_sampling(max_pairs=2e6, seed=1)
    for rule in rules[:2]:
        linker.training.estimate_parameters_using_expectation_maximisation(rule)
    pairs = linker.inference.predict(threshold_match_probability=0.001).as_pandas_dataframe()
    pairs = pd.DataFrame(
        {"one": pairs["unique_id_l"], "other": pairs["unique_id_r"], "score": pairs["match_probability"]}
    )
    both = pd.concat([pairs, pairs.rename(columns={"one": "other", "other": "one"})]).sort_values(
        "score", ascending=False
    )
    both["to"] = table["platform"].to_numpy()[both["other"]]
    best = both[table["platform"].to_numpy()[both["one"]] != both["to"]].drop_duplicates(["one", "to"])
    mutual = best.merge(best[["one", "other"]], left_on=["one", "other"], right_on=["other", "one"], suffixes=("", "_"))
    return mutual.loc[mutual["one"] < mutual["other"], ["one", "other", "score"]]


{"TF-IDF": tfidf, "rapidfuzz": rapidfuzz, "Splink": splink}[method]().to_csv(output, index=False)
