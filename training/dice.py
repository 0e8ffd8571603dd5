"""Seeded choices. Python's generator is several times quicker than NumPy's for one number at a time."""

import math
import random
import zlib

import numpy as np


class Dice(random.Random):
    def chance(self, probability: float) -> bool:
        return self.random() < probability

    def scale(self, least: float, most: float) -> float:
        """As likely to be in the lower half of the range, by ratio, as in the upper."""
        return least * math.exp(self.random() * math.log(most / least))

    def spread(self, most: float) -> float:
        return self.uniform(-most, most)

    def arrays(self) -> np.random.Generator:
        return np.random.default_rng(self.getrandbits(64))


def is_held_out(name: str) -> bool:
    """One typeface in six is kept from training, to measure on."""
    return zlib.crc32(name.encode()) % 6 == 0
