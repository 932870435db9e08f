"""What the speed benchmarks share."""

import time
from collections.abc import Callable
from typing import Any


def best_time(job: Callable[[], Any], seconds: float = 3, most: int = 9) -> tuple[float, Any]:
    """Repeat a job for about this long. Return its best time and its result."""
    times: list[float] = []
    while not times or (sum(times) < seconds and len(times) < most):
        began = time.perf_counter()
        result = job()
        times.append(time.perf_counter() - began)
    return min(times), result


def print_head(*names: str) -> None:
    """Start a Markdown table."""
    print_row(*names)
    print("|:--" + "|--:" * (len(names) - 1) + "|")


def print_row(*cells: object) -> None:
    """Add a row to a Markdown table."""
    print(f"| {' | '.join(map(str, cells))} |", flush=True)
