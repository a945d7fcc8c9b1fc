"""Lays out line charts, which the template draws as SVG."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

LEFT, RIGHT, TOP, BOTTOM = 62, 484, 12, 218
MOST_MARKS = 40

Point = tuple[float, float]


class Line(NamedTuple):
    name: str
    colour: str
    points: Sequence[Point]
    is_dashed: bool = False


@dataclass(frozen=True)
class Axis:
    ticks: list[float]
    is_log: bool

    def share(self, value: float) -> float:
        scale = math.log10 if self.is_log else float
        low, high = scale(self.ticks[0]), scale(self.ticks[-1])
        return (scale(value) - low) / (high - low)


@dataclass(frozen=True)
class Chart:
    x_ticks: list[Point]  # value and place
    y_ticks: list[Point]
    lines: list[tuple[Line, list[Point]]]  # each with its points' places


def chart(lines: Sequence[Line], *, is_log: bool = False) -> Chart | None:
    if not (points := [point for line in lines for point in line.points]):
        return None
    xs, ys = zip(*points, strict=True)
    across, up = (_log_axis(xs), _log_axis(ys)) if is_log else (_linear_axis(xs), _linear_axis(ys))

    def place(x: float, y: float) -> Point:
        return round(LEFT + (RIGHT - LEFT) * across.share(x), 1), round(BOTTOM - (BOTTOM - TOP) * up.share(y), 1)

    return Chart(
        [(tick, place(tick, up.ticks[0])[0]) for tick in across.ticks],
        [(tick, place(across.ticks[0], tick)[1]) for tick in up.ticks],
        [(line, [place(*point) for point in line.points]) for line in lines if line.points],
    )


def _linear_axis(values: Sequence[float]) -> Axis:
    high = max(*values, 1)
    steps = (digit * 10**power for power in range(20) for digit in (1, 2, 5))
    step = next(step for step in steps if high / step <= 6)
    return Axis([step * number for number in range(math.ceil(high / step) + 1)], False)


def _log_axis(values: Sequence[float]) -> Axis:
    high = math.ceil(math.log10(max(values)))
    low = math.floor(math.log10(min(values)))
    low, high = (low, high) if low < high else (low - 1, high) if max(values) <= 1 else (low, high + 1)
    return Axis([10.0**power for power in range(low, high + 1)], True)
