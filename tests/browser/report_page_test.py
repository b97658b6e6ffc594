"""Uses report.html in headless Chromium. Usage: report_page_test.py GAUNTLET"""

import json
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SKIPPED = 77
CHROMIUM = shutil.which("chromium")
CHROMEDRIVER = shutil.which("chromedriver")

try:
    from selenium import webdriver
    from selenium.webdriver.chrome.service import Service
    from selenium.webdriver.common.by import By
    from selenium.webdriver.common.keys import Keys
    from selenium.webdriver.remote.webelement import WebElement
    from selenium.webdriver.support.ui import Select
except ImportError:
    CHROMEDRIVER = None
if not (CHROMIUM and CHROMEDRIVER):
    print("skipped: this needs chromium, chromium-driver and python3-selenium")
    sys.exit(SKIPPED)

GAUNTLET = sys.argv.pop(1)
HOSTILE = "</script><img src=x onerror=alert(1)><!--<script>]]>|'\""


def cell(status: str = "passed", *, axes: dict[str, str], **outcome: object) -> dict[str, object]:
    terms = ",".join(f"{axis}={value}" for axis, value in sorted(axes.items()))
    outcome["observed"] = {"proof": "witness", **outcome.get("observed", {})}
    return {"id": f"s[{terms}]", "suite": "s", "axes": axes, "gpu_use": "held", "status": status, **outcome}


def release_cells() -> list[dict[str, object]]:
    bandwidth = [
        {"name": "bus_bandwidth", "unit": "GB/s", "value": value, "labels": {"bytes": str(size)}}
        for size, value in [(1 << 10, 0.1), (1 << 20, 40), (1 << 30, 360)]
    ]
    failure = {
        "cause": "graph-error",
        "reason": "the capture was invalidated",
        "log": "cells/one/output.log",
        "log_tail": "cudaErrorStreamCaptureInvalidated",
        "observed": {"transport": "socket"},
    }
    return [
        cell(axes={"cuda": "12.10", "arch": "sm_90", "graph": "none"}),
        cell("failed", axes={"cuda": "12.10", "arch": "sm_90", "graph": "capture"}, **failure),
        cell("unavailable", axes={"cuda": "12.10", "arch": "sm_100", "graph": "none"}, reason="no such GPU"),
        cell(axes={"cuda": "12.9", "arch": "sm_90", "graph": "none"}, metrics=bandwidth),
        cell(axes={"cuda": "12.9", "arch": "sm_100", "graph": "none"}, shared_gpu=True),
        cell("unsupported", axes={"cuda": "12.9", "arch": "sm_100", "graph": "capture"}, reason="it cannot be"),
    ]


class ReportPage(unittest.TestCase):
    @classmethod
    def setUpClass(cls) -> None:
        options = webdriver.ChromeOptions()
        options.binary_location = CHROMIUM
        options.add_argument("--headless")
        options.add_argument("--no-sandbox")  # which cannot start in most containers
        options.add_argument("--window-size=1200,900")
        options.add_argument("--no-proxy-server")
        options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND")
        cls.browser = webdriver.Chrome(service=Service(CHROMEDRIVER), options=options)
        cls.addClassCleanup(cls.browser.quit)

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def tearDown(self) -> None:
        self.assertEqual(self.browser.get_log("browser"), [])

    def report(self, *options: str) -> str:
        return subprocess.check_output([GAUNTLET, "report", self.folder, *options], encoding="utf-8")

    def open(self, cells: list[dict[str, object]], *options: str) -> None:
        run = {"reproduce": "gauntlet run m.yaml", "inventory": {"nodes": [{"name": "node", "gpus": []}]}}
        lines = [{"type": "run", "format": 1, "cells": len(cells), **run}]
        lines += [{"type": kind, **one} for kind in ("cell", "result") for one in cells]
        (self.folder / "journal.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        page = self.folder / "report.html"
        page.write_text(self.report("--format", "html", *options), encoding="utf-8")
        self.browser.get(page.as_uri())

    def find(self, selector: str) -> WebElement:
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector: str) -> list[str]:
        script = "return [...document.querySelectorAll(arguments[0])].map((node) => node.textContent.trim())"
        return self.browser.execute_script(script, selector)

    def test_opens_on_the_verdict_and_the_same_table_as_markdown(self) -> None:
        self.open(release_cells())
        self.assertIn("FAILED", self.find("h1").text)
        self.assertFalse(self.find("#tests").is_displayed())
        self.assertEqual(self.texts("#grid th"), ["cuda", "arch sm_90", "arch sm_100", "12.9", "12.10"])
        names = [name.rstrip("0123456789, ") for name in self.texts(".entry .mark")]
        self.assertEqual(
            names, ["✓ passed", "◐ passed on a shared GPU where supported", "✗ partly failed", "? not tested"]
        )
        markdown = self.report()
        for name in names:
            self.assertIn(f"| {name} (", markdown)
        self.assertIn("unavailable: no such GPU", self.texts("#footnotes li"))

    def test_axes_can_be_changed_added_and_dropped(self) -> None:
        self.open(release_cells(), "--rows", "arch", "--columns", "cuda")
        self.assertEqual(self.texts("#grid tbody th"), ["sm_90", "sm_100"])
        Select(self.find("#rows-0")).select_by_visible_text("graph")
        self.assertEqual(self.texts("#grid tbody th"), ["none", "capture"])
        Select(self.find("#rows-1")).select_by_visible_text("arch")
        Select(self.find("#columns-0")).select_by_visible_text("(none)")
        self.assertEqual(self.texts("#grid thead th"), ["graph", "arch", "result"])
        self.assertEqual(len(self.texts(".entry")), 4)

    def test_observed_versions_are_axes_and_a_pass_without_proof_has_its_own_mark(self) -> None:
        cells = [
            cell(axes={"n": "1"}, observed={"cudnn": "9.10.2"}, declared={"cuda": "12.8"}),
            cell(axes={"n": "2"}, observed={"cudnn": "9.8.0"}),
        ]
        self.open(cells, "--rows", "n", "--columns", "nvrtc")
        self.assertEqual(self.texts("#grid thead th"), ["n", "nvrtc –"])
        Select(self.find("#rows-0")).select_by_visible_text("cudnn")
        self.assertEqual(self.texts("#grid tbody th"), ["9.8.0", "9.10.2"])
        self.assertEqual(self.texts(".entry .mark"), ["✓ passed", "△ passed without proof 1"])
        self.assertEqual(self.texts("#footnotes li"), ["without proof; declared, not observed: cuda"])
        self.assertIn("passed without proof (1)", self.texts("#filter option"))
        self.assertNotIn("cublas", self.texts("#rows-0 option"))

    def test_filter_and_search_narrow_the_list(self) -> None:
        self.open(release_cells())
        self.find("#search").send_keys("SM_100 12.9")
        self.assertEqual(len(self.texts(".row")), 2)
        Select(self.find("#filter")).select_by_visible_text("incompatible (1)")
        self.assertEqual(self.texts(".row code"), ["s[arch=sm_100,cuda=12.9,graph=capture]"])
        self.find("#search").send_keys(" nothing")
        self.assertEqual(self.find("#list").text, "No cell matches.")

    def test_the_keyboard_leads_from_an_entry_to_a_failure_and_back(self) -> None:
        self.open(release_cells())
        self.find(".entry.bad").send_keys(Keys.ENTER)
        self.assertEqual(len(self.texts(".row")), 2)
        self.find(".row").send_keys(Keys.ENTER)
        for words in ["graph-error", "transport=socket", "cudaErrorStreamCaptureInvalidated"]:
            self.assertIn(words, self.find("dialog").text)
        self.assertEqual(self.find("dialog a").get_attribute("href"), (self.folder / "cells/one/output.log").as_uri())
        self.browser.switch_to.active_element.send_keys(Keys.ESCAPE)
        self.assertFalse(self.find("dialog").is_displayed())
        self.assertEqual(self.browser.switch_to.active_element, self.find(".row"))

    def test_a_finding_comes_before_the_table_and_leads_to_its_cells(self) -> None:
        self.open(release_cells())
        self.assertIn("graph-error in 1 cell", self.find(".finding").text)
        self.assertLess(self.find(".finding").location["y"], self.find("#grid").location["y"])
        self.find(".finding button").click()
        self.assertEqual(self.texts("#cell-id"), ["s[arch=sm_90,cuda=12.10,graph=capture]"])

    def test_bandwidth_is_plotted_against_size(self) -> None:
        self.open(release_cells())
        self.find(".entry.good").click()
        self.assertEqual(self.texts("circle"), ["1 KiB: 0.1 GB/s", "1 MiB: 40 GB/s", "1 GiB: 360 GB/s"])

    def test_a_fleet_has_a_row_for_each_gpu_and_a_map_of_its_pairs(self) -> None:
        def on(unit: str, status: str = "passed", rate: int = 100) -> dict[str, object]:
            metrics = [{"name": "copy_bandwidth", "value": rate, "unit": "GB/s"}]
            return cell(status, axes={"kernel": "copy", "unit": f"node/{unit}"}, metrics=metrics)

        singles = [on("gpu0"), on("gpu1"), on("gpu2", "failed", 70)]
        self.open([*singles, on("gpu0+gpu1"), on("gpu0+gpu2", "failed", 50), on("gpu1+gpu2")])
        self.assertEqual(self.texts("#gpus tbody th"), ["node/gpu2", "node/gpu0", "node/gpu1"])
        self.assertEqual(self.texts("#pairs .reading"), ["100", "✗ 50", "100", "100", "✗ 50", "100"])
        self.find("#pairs .reading.bad").click()
        self.assertIn("gpu0+gpu2", self.find("#cell").text)

    def test_hostile_text_stays_text(self) -> None:
        outcome = {"cause": "crash", "reason": HOSTILE, "log_tail": HOSTILE, "log": "javascript:alert(1)"}
        self.open([cell("failed", axes={"a": HOSTILE}, **outcome), cell(axes={"a": "plain"})])
        self.assertEqual(self.texts("#grid tbody th"), [HOSTILE, "plain"])
        self.find(".row").click()
        self.assertEqual(self.texts("#log"), [HOSTILE])
        self.assertEqual(self.texts("img"), [])
        self.assertTrue(self.find("dialog a").get_attribute("href").startswith("file:"))
        self.assertEqual(
            self.texts("#reproduce"), [json.loads(self.report("--format", "json"))["cells"][0]["reproduce"]]
        )

    def test_tests_are_rows_with_the_failing_ones_first(self) -> None:
        def with_tests(cuda: str, status: str) -> dict[str, object]:
            tests = [{"classname": "a.py", "name": f"test_{number}", "result": "passed"} for number in range(60_000)]
            tests.append({"classname": "a.py", "name": HOSTILE, "result": status, "message": "it broke"})
            problems = [{"kind": "test-failed", "test": f"a.py::{HOSTILE}", "text": ""}] if status == "failed" else []
            return cell(status, axes={"cuda": cuda}, tests=tests, problems=problems, lists_tests=True)

        self.open([with_tests("12.8", "passed"), with_tests("13.0", "failed")])
        self.assertIn("fails when cuda=13.0", self.find(".finding").text)
        self.assertEqual(self.texts("#test-grid thead th"), ["test", "cuda 12.8", "cuda 13.0"])
        self.assertEqual(self.texts("#test-grid tbody tr:first-child .mark"), ["✓ passed", "✗ failed"])
        self.assertEqual(self.texts("#test-grid code")[0], f"a.py::{HOSTILE}")
        self.assertIn("Showing 25 of 50,000. The page has no room", self.find("#tests-shown").text)
        self.find("#more-tests").click()
        self.assertEqual(len(self.texts("#test-grid code")), 225)
        self.find("#test-search").send_keys("BROKE")
        Select(self.find("#test-columns-0")).select_by_visible_text("(none)")
        self.assertEqual(self.texts("#test-grid .mark"), ["✗ partly failed"])
        self.find("#test-grid .entry").click()
        self.find(".row").click()
        reproduce = json.loads(self.report("--format", "json"))["cells"][1]["reproduce"]
        self.assertIn(" --test ", reproduce)
        self.assertEqual(self.texts("#reproduce"), [reproduce])

    def test_tests_that_were_left_out_or_did_not_run_are_no_passes(self) -> None:
        passed, not_run = {"name": "a", "result": "passed"}, {"name": "b", "result": "not-run"}
        cells = [
            cell(axes={"n": "1"}, tests=[passed], tests_left_out=1),
            cell("cancelled", axes={"n": "2"}, tests=[passed, not_run]),
        ]
        self.open(cells, "--rows", "test", "--columns", "n")
        self.assertIn("1 passed in part", self.find("h1").text)
        self.assertEqual(self.texts("#grid .mark"), ["◔ passed in part 1", "? not tested 2"])
        self.assertEqual(self.texts("#test-grid tbody tr:first-child > *"), ["b", "–", "? not tested"])

    def test_a_large_run_is_drawn_bit_by_bit_with_its_failure_first(self) -> None:
        cells = [cell(axes={"n": str(number)}) for number in range(5000)]
        self.open([*cells, cell("error", axes={"n": "5000"})], "--rows", "n")
        self.assertIn("of 5,001 rows", self.find("caption").text)
        self.assertEqual(self.texts(".row code")[0], "s[n=5000]")
        self.assertEqual(self.find("#shown").text, "Showing 50 of 5,001")
        self.find("#more").click()
        self.assertEqual(len(self.texts(".row")), 550)


unittest.main()
