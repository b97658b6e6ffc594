"""Sets the bring-up kernels' medians beside their peers', and exits 1 if one falls short.

usage: bringup_table.py PEER_LINES REPORT_JSON...
"""

import json
import sys
from collections import defaultdict
from pathlib import Path
from statistics import median

# A figure of Gauntlet's, its peer, and the least share of the peer that it must reach.
GOALS = [
    ("copy_bandwidth", "copy_bandwidth", 0.97),
    ("memory_test_bandwidth", "copy_bandwidth", 1.0),
    ("host_to_device", "host_to_device", 0.97),
    ("device_to_host", "device_to_host", 0.97),
    ("host_bidirectional", "host_bidirectional", 0.97),
    ("gemm_rate bf16", "gemm_rate", 0.97),
]
LEAST_COVERAGE = 0.95


def read_peers(path: str) -> dict[str, float]:
    samples = defaultdict(list)
    for name, value in map(str.split, Path(path).read_text().splitlines()):
        samples[name].append(float(value))
    return {name: median(values) for name, values in samples.items()}


def read_reports(paths: list[str]) -> dict[str, float]:
    samples = defaultdict(list)
    for path in paths:
        for cell in json.loads(Path(path).read_text())["cells"]:
            if cell["axes"].get("graph", "none") != "none":
                continue
            for metric in cell.get("metrics", []):
                name = f"{metric['name']} {cell['axes'].get('dtype', '')}".strip()
                samples[name].append(metric["value"])
            seen = cell.get("observed", {})
            if "free_bytes" in seen:
                share = int(seen["tested_bytes"]) / int(seen["free_bytes"])
                samples["share of free memory"].append(share)
    return {name: median(values) for name, values in samples.items()}


def main() -> int:
    peers, ours = read_peers(sys.argv[1]), read_reports(sys.argv[2:])
    for name, value in ours.items():
        print(f"{name}: {value:.3f}")
    short = ours["share of free memory"] < LEAST_COVERAGE
    for name, peer, least in GOALS:
        if peer not in peers:
            print(f"{name}: not compared, because its peer did not run")
            continue
        share = ours[name] / peers[peer]
        short |= share < least
        print(f"{name}: {share:.1%} of its peer's {peers[peer]:.1f} (goal {least:.0%})")
    return int(short)


if __name__ == "__main__":
    sys.exit(main())
