"""The numbers in weights.yaml."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import yaml

from layercrawl.arrays import Floats

FILE = Path(__file__).with_name("weights.yaml")
Linear = Mapping[str, float]  # by feature, and a `constant`


class Weights(NamedTuple):
    names: Linear
    groups: Linear


@cache
def shipped() -> Weights:
    return Weights(**yaml.safe_load(FILE.read_text(encoding="utf-8")))


def log_odds(weights: Linear, features: Mapping[str, Floats]) -> Floats:
    terms = (np.multiply(values, weights[name], dtype=np.float32) for name, values in features.items())
    return np.asarray(sum(terms, np.float32(weights["constant"])))
