"""Figures against their targets."""

import statistics
import time
from pathlib import Path

import psutil

missed = []


def report(name, value, unit, at_least=None, at_most=None):
    target = ""
    if at_least is not None or at_most is not None:
        met = value >= at_least if at_most is None else value <= at_most
        bound = f">= {at_least:g}" if at_most is None else f"<= {at_most:g}"
        target = f"target {bound}{'' if met else '  MISSED'}"
        missed.extend([] if met else [name])
    print(f"{name:<66}{value:>10.{2 if value < 20 else 0}f} {unit:<4} {target}", flush=True)


def median_seconds(work, inputs):
    """Every call gets an input of its own, so that no cache can answer."""
    times = []
    for each in inputs:
        start = time.perf_counter()
        work(each)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def memory_of_children(pid, field, command):
    """In MB, for each child process whose command line holds `command`. Linux only."""
    own = [each for each in psutil.Process(pid).children() if command in " ".join(each.cmdline())]
    statuses = (Path(f"/proc/{each.pid}/status").read_text() for each in own)
    return [int(each.split(f"{field}:")[1].split()[0]) / 1024 for each in statuses]
