"""Reproducible chance. Cypher has no hash and no seeded rand(), so keys are hashed here and mixed there."""

import struct
from hashlib import blake2b

PRIME = 2_147_483_647  # products of two numbers below it fit Cypher's integers


def draw(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(), digest_size=8).digest()) % PRIME


def coefficients(*purpose: object) -> list[int]:
    """A cubic polynomial. Its values at the accounts' `draw`s are their random numbers for this purpose."""
    return [draw(repr((*purpose, power))) for power in range(4)]


def uniforms(*purpose: object) -> list[float]:
    """Seven numbers from 0 to below 1."""
    digest = blake2b(repr(purpose).encode(), digest_size=56).digest()
    return [(number >> 11) / 2**53 for number in struct.unpack("<7Q", digest)]
