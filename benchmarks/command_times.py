"""Times each command through the command line, on a small input, a large one and ten times that.

usage: command_times.py GAUNTLET SOURCE_FOLDER
It works in the current folder, and prints a Markdown table.
"""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

GAUNTLET, SOURCE = sys.argv[1], Path(sys.argv[2])

# Writes the input of one size, and gives the command's words.
Prepare = Callable[[int], Sequence[object]]


def gauntlet(words: Sequence[object]) -> tuple[float, int]:
    """The wall time in seconds, and the peak memory in MiB."""
    start = time.perf_counter()
    process = subprocess.Popen([GAUNTLET, *map(str, words)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - start
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode not in (0, 1, 3):
        sys.exit(f"gauntlet {words} exited {process.returncode}")
    return seconds, usage.ru_maxrss // 1024


def written(name: str, text: str) -> str:
    Path(name).write_text(text)
    return name


def numbered(cells: int) -> str:
    """Two axes with this many combinations."""
    first = min(cells, 100)
    return f"m: {list(range(first))}, n: {list(range(cells // first))}"


def inventory(nodes: int) -> list[str]:
    node = "cpus: 64, driver: 580.65, toolkits: [12.8, 13.0], ib: true, gpus: {count: 8, arch: sm_90}"
    return ["--inventory", written("nodes.yaml", f"nodes: [{{name: n, count: {nodes}, {node}}}]")]


def mixed(cells: int) -> str:
    """Two toolkits, five widths, objects for values, and a command that fails for one of the ten hosts."""
    hosts = [{"cc": f"gcc-{number}", "os": "linux"} for number in range(10)]
    axes = f"cuda: [12.8, 13.0], devices: [1, 2, 4, 6, 8], host: {hosts}, {numbered(cells // 100)}"
    run = "[test, '${{ matrix.host.cc }}', '!=', gcc-3]"
    return written(f"mixed-{cells}.yaml", f"matrix: {{{axes}}}\ntoolkit: bundled\nrun: {run}")


def sweep(cells: int) -> str:
    """Every cell has settings of its own, and so needs its own workers."""
    settings = "{NCCL_BUFFSIZE: '${{ matrix.m }}', NCCL_NTHREADS: '${{ matrix.n }}'}"
    axes = f"kernel: all_reduce, devices: [2, 8], {numbered(cells // 2)}"
    return written("sweep.yaml", f"matrix: {{{axes}}}\nenv: {settings}")


def commands(cells: int) -> list[object]:
    run = "[test, '${{ matrix.k }}', '!=', '3']"
    axes = f"k: {list(range(10))}, {numbered(cells // 10)}"
    return ["run", written(f"run-{cells}.yaml", f"matrix: {{{axes}}}\nrun: {run}"), "--out", f"run-{cells}"]


def shards(count: int) -> list[object]:
    cells = 100 if count == 2 else 10_000
    matrix = written("shards.yaml", f"matrix: {{gpu: nonesuch, {numbered(cells)}}}\nrun: ['true']")
    folders = [f"shard-{index}-of-{count}" for index in range(1, count + 1)]
    for index, folder in enumerate(folders, 1):
        gauntlet(["run", matrix, "--shard", f"{index}/{count}", "--out", folder])
    return ["report", *folders]


def log(lines: int) -> list[object]:
    with Path("train.log").open("w") as file:
        file.writelines(f"step {step}: loss 0.{step % 977}, lr 3e-4, 812 tokens/s\n" for step in range(lines))
        file.write("RuntimeError: CUDA error: out of memory\n")
    return ["diagnose", "train.log"]


def settings(count: int) -> list[object]:
    matrix = written("cure.yaml", "run: [printenv, SWITCH_1]")
    return ["minimize", matrix, "--try", *(f"SWITCH_{number}=1" for number in range(count))]


def compiled(cells: int) -> list[object]:
    words = ["build", written("build.yaml", f"matrix: {{kernel: compile, {numbered(cells)}}}\n{USES_AXES}")]
    gauntlet(words)
    return words


def first_matrix(_: int) -> list[object]:
    Path("gauntlet.yaml").unlink(missing_ok=True)
    return ["init"]


USES_AXES = "env: {LABEL: '${{ matrix.m }} ${{ matrix.n }}'}"
MANY = (100, 100_000, 1_000_000)
SOME = (10, 10_000, 100_000)
NIGHTLY = SOURCE / "matrices/nightly.yaml"
CASES: list[tuple[str, str, Sequence[int], Prepare]] = [
    ("`expand`", "cells", MANY, lambda size: ["expand", mixed(size)]),
    ("`plan` on 16 nodes", "cells", MANY, lambda size: ["plan", mixed(size), *inventory(16)]),
    ("`plan --cover 2`", "cells", MANY, lambda size: ["plan", mixed(size), "--cover", 2, *inventory(16)]),
    ("`plan`, with workers for each cell", "cells", SOME, lambda size: ["plan", sweep(size), *inventory(16)]),
    ("`plan` of `nightly.yaml`", "nodes", (4, 1000, 10_000), lambda size: ["plan", NIGHTLY, *inventory(size)]),
    ("`build`, with a full cache", "cells", MANY, compiled),
    ("`run`; a tenth fail", "commands", SOME, commands),
    ("`run --resume`, with nothing left", "cells", SOME, lambda size: [*commands(size), "--resume"]),
    ("`report --format html`", "cells", SOME, lambda size: ["report", f"run-{size}", "--format", "html"]),
    ("`report` of 100 cells, then 10,000", "shards", (2, 10, 100), shards),
    ("`compare`", "cells", SOME, lambda size: ["compare", f"run-{size}", f"run-{size}"]),
    ("`diagnose`", "lines", (100, 1_000_000, 10_000_000), log),
    ("`minimize`", "settings", (2, 20, 200), settings),
    ("`doctor`", "", (1,), lambda _: ["doctor"]),
    ("`init`", "", (1,), first_matrix),
]

print("| Command | Sizes | Small | Large | Ten times | Its memory |\n|---|---|---|---|---|---|")
for title, unit, sizes, prepare in CASES:
    small = statistics.median(gauntlet(prepare(sizes[0]))[0] for _ in range(9))
    larger = [gauntlet(prepare(size)) for size in sizes[1:]]
    columns = [f"{seconds:.2f} s" for seconds, _ in larger] + [f"{larger[-1][1]} MiB"] if larger else [""] * 3
    shown = "; ".join(f"{size:,}" for size in sizes) + f" {unit}" if larger else ""
    print("|", " | ".join([title, shown, f"{small * 1000:.0f} ms", *columns]), "|", flush=True)
