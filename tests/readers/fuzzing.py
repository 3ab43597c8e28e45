"""Seeded fuzzing. JAXVIB_FUZZ=100 tries a hundred times as many inputs."""

import os
import random
import time
import warnings

from jaxvib.errors import InputError

ROUNDS = int(os.environ.get("JAXVIB_FUZZ", 1))
PIECES = [
    *",;.|\t\n\r \"'-+e#%:0159x/\\()[]\0\x0c\x1c²٣−ß",
    *["", "", "", '""', "# ", "nan", "-inf", "1e999", "1e-320", "1e308", "9" * 30, "9" * 5000, " " * 3000, "\n\n"],
    *["time", "t (ms)", "index", "fs=", "path", "12:30:00", "99:99:99", "Z", "1,000"],
]


def mangled(originals, count, pieces=PIECES):
    """Texts or bytes, each with a few short stretches replaced."""
    chance = random.Random(0)
    for _ in range(count * ROUNDS):
        content = chance.choice(originals)
        for _ in range(chance.choice([1, 1, 2, 4, 12])):
            at, piece = chance.randint(0, len(content)), chance.choice(pieces)
            content = content[:at] + piece + content[at + chance.choice([0, 1, len(piece), len(piece), 7]) :]
        yield content


def outcomes(read, inputs):
    """Which of `read` and `refused` occur. Anything else fails, as do a warning, a stall and a masked error."""
    seen = set()
    for each in inputs:
        start = time.process_time()
        try:
            with warnings.catch_warnings(action="error"):
                read(each)
            seen.add("read")
        except InputError as error:
            assert "cannot be read as" not in str(error) and "\n" not in str(error), each
            seen.add("refused")
        assert time.process_time() - start < 2, each
    return seen
