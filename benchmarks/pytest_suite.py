"""Times a pytest suite under plain pytest, pytest-xdist and Gauntlet, and compares each test's result.

usage: pytest_suite.py GAUNTLET SCRATCH PYTEST_ARGUMENT...   (in the suite's folder)
XDIST_COUNTS and XDIST_MPS_COUNTS list the values of -n to try. PLANT=1 adds a run with four broken tests.
"""

import contextlib
import json
import os
import shutil
import signal
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

gauntlet, scratch = sys.argv[1], Path(sys.argv[2])
pytest = [sys.executable, "-m", "pytest", "-q", *sys.argv[3:]]
has_gpu = bool(os.environ.get("CUDA_VISIBLE_DEVICES"))


def seconds(command: list[str], **variables: str) -> float:
    start = time.monotonic()
    done = subprocess.run(command, env=os.environ | variables, capture_output=True, text=True, check=False)
    if done.returncode > 1:
        sys.exit(f"{command} exited with {done.returncode}\n{done.stdout[-3000:]}{done.stderr[-3000:]}")
    return time.monotonic() - start


def junit_results(path: Path) -> dict[str, str]:
    results = {}
    for case in ElementTree.parse(path).iter("testcase"):
        tags = {child.tag for child in case}
        result = "failed" if tags & {"failure", "error"} else "skipped" if "skipped" in tags else "passed"
        results[f"{case.get('classname')}.{case.get('name')}".lstrip(".")] = result
    return results


def junit_id(test: dict[str, str]) -> str:
    path, *classes = [*filter(None, test.get("classname", "").split("::")), test["name"]]
    return ".".join([path.removesuffix(".py").replace("/", "."), *classes])


def run_gauntlet(command: list[str], **keys: str) -> tuple[float, dict]:
    matrix = {"matrix": {"devices": int(has_gpu)}, "tests": "pytest", "run": command, **keys}
    (scratch / "suite.yaml").write_text(json.dumps(matrix))
    words = [gauntlet, "run", str(scratch / "suite.yaml"), "--out", str(scratch / "results")]
    wall = seconds(words, GAUNTLET_CACHE_DIR=str(scratch / "cache"))
    return wall, json.loads((scratch / "results/report.json").read_text())["cells"][0]


def differences(cell: dict, plain: dict[str, str]) -> dict[str, str]:
    ours = {junit_id(test): test["result"].replace("error", "failed") for test in cell["tests"]}
    changed = (test for test in sorted(ours.keys() | plain.keys()) if ours.get(test) != plain.get(test))
    return {test: f"{plain.get(test)} -> {ours.get(test)}" for test in changed}


def best_of_xdist(label: str, counts: list[str], **variables: str) -> float:
    variables["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"  # or JAX's second process gets no memory
    times = {count: seconds([*pytest, "-n", count, "--dist", "worksteal"], **variables) for count in counts}
    print(f"{label}: " + ", ".join(f"-n {count} {wall:.1f} s" for count, wall in times.items()), flush=True)
    return min(times.values())


@contextlib.contextmanager
def mps_server() -> Iterator[dict[str, str]]:
    variables = {"CUDA_MPS_PIPE_DIRECTORY": str(scratch), "CUDA_MPS_LOG_DIRECTORY": str(scratch)}
    subprocess.run(["nvidia-cuda-mps-control", "-d"], env=os.environ | variables, check=True)
    try:
        yield variables
    finally:
        subprocess.run(["nvidia-cuda-mps-control"], input=b"quit\n", env=os.environ | variables, check=True)


def plant(plain: dict[str, str]) -> None:
    planted = Path(shutil.copy(Path(__file__).with_name("planted_faults.py"), "test_planted_faults.py"))
    try:
        wall, cell = run_gauntlet([*pytest, str(planted)], test_timeout="10s")
    finally:
        planted.unlink()
    causes = {junit_id(test): test.get("cause") for test in cell["tests"]}
    print(f"with four planted faults: {wall:.1f} s, {cell['observed']}")
    for test, change in differences(cell, plain).items():
        print(f"  {test}: {change} ({causes.get(test)})")
    print("  outside any test:", [problem["text"] for problem in cell["problems"] if "test" not in problem])


def main() -> None:
    print(f"filling the suite's own caches: {run_gauntlet(pytest)[0]:.1f} s", flush=True)
    shutil.rmtree(scratch / "cache")
    alone = seconds([*pytest, f"--junitxml={scratch}/plain.xml"])
    plain = junit_results(scratch / "plain.xml")
    counts = {result: list(plain.values()).count(result) for result in ("passed", "failed", "skipped")}
    print(f"plain pytest: {alone:.1f} s, {counts}", flush=True)

    runs = [run_gauntlet(pytest) for _ in range(4)]
    first, *known = (wall for wall, _ in runs)
    print(f"Gauntlet: first {first:.1f} s, then", ", ".join(f"{wall:.1f}" for wall in known), runs[-1][1]["observed"])
    for _, cell in runs:
        changed = differences(cell, plain)
        others = [problem["text"] for problem in cell.get("problems", []) if "test" not in problem]
        print(f"  results unlike plain pytest's: {len(changed)}", *list(changed.items())[:5], *others, flush=True)

    workers = os.environ.get("XDIST_COUNTS", "2 4 8 16").split()
    peers = {"pytest-xdist": best_of_xdist("pytest-xdist", workers)}
    crowded = os.environ.get("XDIST_MPS_COUNTS", "8 16").split()
    if has_gpu and crowded and shutil.which("nvidia-cuda-mps-control"):
        with mps_server() as variables:
            peers["pytest-xdist under MPS"] = best_of_xdist("pytest-xdist under MPS", crowded, **variables)
    for peer, wall in peers.items():
        print(f"{peer} / Gauntlet: {wall / statistics.median(known):.2f}x, and {wall / first:.2f}x on the first run")
    if os.environ.get("PLANT"):
        plant(plain)


# So that the server is ended even then.
signal.signal(signal.SIGTERM, lambda *_: sys.exit("stopped"))
main()
