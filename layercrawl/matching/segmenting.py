"""Splits run-together handles into words. The vocabulary is what the other names at hand delimit."""

from collections import Counter
from math import inf, log

# Costs, in the unit of a word's surprise.
UNKNOWN_WORD, UNKNOWN_LETTER = 5.0, 2.6
USUAL_LENGTH, PER_FURTHER_LETTER = 6, 1.0  # a long piece between two dots is often two words itself
ON_ITS_OWN_WORD = {0: inf, 1: 4.0}  # of leaving a piece whole, by how often it stands beside other pieces
SHORTEST_TO_SPLIT, LONGEST = 5, 40
FEWEST_WORDS = 3000  # or in a short list, every piece would seem a usual word


def segment(names: list[str]) -> list[list[str]]:
    pieces = [name.split() for name in names]
    delimited = Counter(piece for each in pieces if len(each) > 1 for piece in each)
    alone = Counter(each[0] for each in pieces if len(each) == 1 and len(each[0]) > 3)
    total, known = max(delimited.total() + alone.total(), FEWEST_WORDS), {*delimited, *alone}
    costs = {
        word: log(total / (delimited[word] + 0.2 * alone[word])) + PER_FURTHER_LETTER * max(0, len(word) - USUAL_LENGTH)
        for word in known
        if 1 < len(word) < (LONGEST if word in delimited else 12)
    }
    costs = dict.fromkeys((word[:end] for word in costs for end in range(2, len(word))), inf) | costs
    split = {
        piece: _split(piece[:LONGEST], costs, ON_ITS_OWN_WORD.get(delimited[piece], 0))
        for piece in known
        if len(piece) >= SHORTEST_TO_SPLIT
    }
    return [[word for piece in each for word in split.get(piece) or (piece,)] for each in pieces]


def _split(piece: str, costs: dict[str, float], if_whole: float) -> list[str]:
    """The cheapest series of known words and unknown stretches. `costs` also has every beginning of a word."""
    size = len(piece)
    best, starts = [0.0] + [inf] * size, [0] * (size + 1)
    best[size] = costs.get(piece, inf) + if_whole
    unknown, unknown_start = inf, 0
    for at in range(size):
        so_far = best[at]
        if so_far + UNKNOWN_WORD < unknown:
            unknown, unknown_start = so_far + UNKNOWN_WORD, at
        unknown += UNKNOWN_LETTER
        if unknown < best[at + 1]:
            best[at + 1], starts[at + 1] = unknown, unknown_start
        for end in range(at + 2, size + (at > 0)):
            if (cost := costs.get(piece[at:end])) is None:
                break
            if so_far + cost < best[end]:
                best[end], starts[end] = so_far + cost, at
    words = []
    while size:
        words.append(piece[starts[size] : size])
        size = starts[size]
    return words[::-1]
