"""A model of what multigrid sends over MPI, on a 7-point stencil of which each rank has a cube.

Given lines of lamina_traffic, it prints the model beside their counts. Without any, it predicts times on many GPUs.
"""

import argparse
import json
import math
from dataclasses import dataclass
from typing import Iterator

# The rows shrink by the first factor, and from then on by the second, until a level is small enough to invert.
FIRST_COARSENING, LATER_COARSENING, MOST_INVERTED_ROWS = 11, 31, 100
LEAST_ROWS_ON_A_CPU, LEAST_ROWS_ON_A_GPU = 512, 8192

# These were fitted to counts for edges of 24, 40 and 64. A coarse level's six exchanges together are as deep as this
# many layers of its nodes. The set-up sends a multiple of what a step does, and has collective calls on each level.
COARSE_LAYERS = 10.5
SETUP_MESSAGES, SETUP_BYTES = 8.7, 17
SETUP_COLLECTIVES, COLLECTIVES_A_LEVEL = 50, 135

# To gather a level, a rank sends its rows as triplets of 24 bytes, about 35 of them for each row.
GATHERED_ROW_BYTES = 35 * 24

# One H100 takes this many microseconds for a cube of 180^3 points. The times of the network are assumed.
GPU_ROWS, GPU_SETUP, GPU_STEP = 180**3, 33000, 16000 / 13
SYNCHRONISATION, LATENCY, MESSAGE, HOP, BYTES_A_MICROSECOND = 20, 10, 1, 3, 25000


@dataclass
class Traffic:
    """Of the busiest rank. An exchange is a round of messages that wait for nothing but each other."""

    messages: float
    bytes: float
    collectives: float
    exchanges: float

    def microseconds(self, ranks: int) -> float:
        return (self.exchanges * (SYNCHRONISATION + LATENCY) + self.messages * MESSAGE
                + self.bytes / BYTES_A_MICROSECOND + self.collectives * (SYNCHRONISATION + HOP * math.log2(ranks)))


def coarse_rows(rows: float) -> Iterator[float]:
    factor = FIRST_COARSENING
    while rows > MOST_INVERTED_ROWS:
        rows /= factor
        factor = LATER_COARSENING
        yield rows


def model(box: list[int], edge: float, least_rows: int) -> tuple[Traffic, Traffic]:
    """Returns the traffic of the set-up, and that of a step of CG."""
    ranks = math.prod(box)
    faces = sum(min(side - 1, 2) for side in box)
    # Aggregates cross the edges of a cube, but seldom its corners.
    neighbours = min(math.prod(min(side, 3) for side in box) - 1, 18)
    # The finest level has four products in float, and the one of CG in double.
    step = Traffic(5 * faces, (4 * 4 + 8) * faces * edge**2, 3, 5)
    levels = list(coarse_rows(ranks * edge**3))
    holders = ranks
    corrections = gathered_rows = 0.0
    for rows in levels:
        before, holders = holders, max(1, min(holders, int(rows / least_rows)))
        if before == 1:
            break
        step.exchanges += 2 if holders == 1 else 6
        if holders > 1:
            step.messages += 6 * min(neighbours, holders - 1)
            step.bytes += 4 * COARSE_LAYERS * min(faces, holders - 1) * (rows / holders)**(2 / 3)
        if holders < before:
            # The first rank of each group sends the others their share of the correction.
            step.messages += before / holders - 1
            corrections += 4 * rows / holders
            gathered_rows += rows / before
    setup = Traffic(SETUP_MESSAGES * step.messages, SETUP_BYTES * step.bytes + GATHERED_ROW_BYTES * gathered_rows,
                    SETUP_COLLECTIVES + COLLECTIVES_A_LEVEL * len(levels), SETUP_MESSAGES * step.exchanges)
    step.bytes += corrections
    return setup, step


def compare(line: str) -> None:
    counted = json.loads(line)
    result = {"ranks": counted["ranks"], "edge": counted["edge"]}
    least_rows = LEAST_ROWS_ON_A_GPU if counted["on_gpu"] else LEAST_ROWS_ON_A_CPU
    for part, traffic in zip(("setup", "step"), model(counted["box"], counted["edge"], least_rows)):
        result[part] = {key: {"counted": count, "model": round(getattr(traffic, key))}
                        for key, count in counted[part].items()}
    print(json.dumps(result))


def predict(box: list[int], edge: float) -> None:
    ranks, share = math.prod(box), edge**3 / GPU_ROWS
    setup, step = model(box, edge, LEAST_ROWS_ON_A_GPU)
    print(json.dumps({
        "gpus": ranks, "edge": round(edge), "step_messages": round(step.messages), "step_bytes": round(step.bytes),
        "model_setup_ms": round((share * GPU_SETUP + setup.microseconds(ranks)) / 1000, 1),
        "model_step_ms": round((share * GPU_STEP + step.microseconds(ranks)) / 1000, 2)}))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", nargs="?", type=argparse.FileType(), help="lines of lamina_traffic")
    counts = parser.parse_args().counts
    if counts:
        for line in counts:
            compare(line)
        return
    for box, edge in ([4, 4, 4], 180.0), ([16, 8, 8], 180.0), ([16, 8, 8], 720 / 1024**(1 / 3)):
        predict(box, edge)


if __name__ == "__main__":
    main()
