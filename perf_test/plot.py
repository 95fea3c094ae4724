"""Draws the speed-ups in the output of perf_test/run_all. Usage: plot.py RESULTS.jsonl PICTURE.png"""

import json
import statistics
import sys
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

PANELS = {"applications": "Application suite", "suite": "Generated suite",
          "tiled": "Real suite, repeated to 30 M entries", "real": "Real suite as it is"}
COLOURS = {"dia": "#d9822b", "packed": "#2b6cb0", "csr": "#38a169"}


def draw(axes: Any, title: str, results: list[dict[str, Any]]) -> None:
    results = sorted(results, key=lambda result: float(result["speedup"]))
    speedups = [result["speedup"] for result in results]
    bars = axes.barh([Path(result["matrix"]).stem for result in results], speedups,
                     color=[COLOURS.get(result["format"], "grey") for result in results])
    axes.bar_label(bars, fmt="%.2f", padding=2, fontsize=8)
    axes.axvline(1, color="black", linewidth=0.8)
    axes.margins(x=0.12, y=0.01)
    axes.tick_params(labelsize=8)
    axes.set_title(f"{title}\ngeometric mean {statistics.geometric_mean(speedups):.2f}", fontsize=10)


def main(source: Path, picture: Path) -> None:
    results = [json.loads(line) for line in source.read_text(encoding="utf-8").splitlines()]
    groups = [group for group in PANELS if any(result["group"] == group for result in results)]
    figure = Figure(figsize=(4 * len(groups), 5.5), layout="constrained")
    for number, group in enumerate(groups, start=1):
        draw(figure.add_subplot(1, len(groups), number), PANELS[group], [r for r in results if r["group"] == group])
    figure.supxlabel(f"Speed-up over the fastest other library, {results[0]['device']} "
                     "(orange: DIA; blue: packed; green: CSR)", fontsize=10)
    figure.savefig(picture, dpi=100)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    main(Path(sys.argv[1]), Path(sys.argv[2]))
