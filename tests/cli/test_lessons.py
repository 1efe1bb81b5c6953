"""The lessons print what their pages show, and the figures that they quote agree with theory."""

import math
import re

from fleet import ring_s
from program import GIB, HOP, LINK, ROOT
from worked import WorkedTest

FOLDER = ROOT / "scenarios" / "lessons"


class Lessons(WorkedTest):
    def lesson(self, name):
        """Follows the page as a student with no checkout would, and returns its text."""
        self.call("init", name)
        page = (self.folder / f"{name}.md").read_text(encoding="utf-8")
        self.assertIn(f"`podsim init {name}`", page)
        self.assertIn(f"podsim exercise {name}.json", page)
        self.assertNotIn("scenarios/", page)
        self.follow(self.folder / f"{name}.md")
        return page

    def assert_shows(self, page, label, want, within):
        """The first row of a table that starts with `label` goes on with about `want`."""
        shown = re.search(rf"^ +{label} +([\d.]+)", page, re.MULTILINE).group(1)
        self.assertAlmostEqual(float(shown), want, delta=within, msg=label)

    def test_each_has_a_page_a_test_and_no_warning(self):
        paths = [path.with_suffix(".json") for path in sorted(FOLDER.glob("*.md"))]
        self.assertEqual(2 * len(paths), len(list(FOLDER.glob("*.json"))))
        self.assertEqual(self.call("validate", *paths).stderr, "")
        index = (ROOT / "docs" / "lessons.md").read_text(encoding="utf-8")
        for path in paths:
            self.assertTrue(hasattr(self, f"test_{path.stem.replace('-', '_')}"), path)
            self.assertIn(f"/{path.stem}.md)", index)

    def test_the_index_and_its_queue(self):
        self.follow("docs/lessons.md")
        wait = self.ask("sweep", "mm1.json")["points"][0]["metrics"]["jobs.wait_s.mean"]
        self.assertTrue(wait["low"] < 600 < wait["high"], wait)

    def test_all_reduce(self):
        page = self.lesson("all-reduce")
        self.assertIn(f"crosses it in {GIB / LINK * 1e3:.1f} ms", page)
        self.assertIn(f"at {8 * LINK * HOP / 1e3:.0f} kB", page)
        self.assert_shows(page, "all_reduce", ring_s(8) * 1e3, 0.05)
        self.assert_shows(page, "1 GiB  torus", ring_s(8) * 1e3 / 2, 0.05)

    def test_wraparound(self):
        page = self.lesson("wraparound")
        for fabric, links in (("mesh", 2), ("torus", 4)):
            self.assert_shows(page, fabric, 2 * 63 / 64 * GIB / (links * LINK) * 1e3, 0.1)
        self.assertIn(f"{ring_s(64) * 1e3:.1f} ms", page)
        self.assert_shows(page, "1 GiB  direct", 16 * GIB / (8 * LINK) * 1e3, 0.05)

    def test_stragglers(self):
        page = self.lesson("stragglers")
        for chips in (1, 4, 16, 64, 256):
            self.assert_shows(page, chips, 1 / (1 - (1 - 0.99**chips) / 2), 0.01)
        self.assertIn(f"{1 - 0.99**64:.0%} for 64 chips, and {1 - 0.99**256:.0%} for 256", page)

    def test_backfill(self):
        self.assert_shows(self.lesson("backfill"), "fragmented", 8 * 2, 0)

    def test_checkpoints(self):
        """With exponential failures, T of work and a save take M (exp((T + C) / M) - 1)."""
        page = self.lesson("checkpoints")
        question, exercise = page.split("## Going further")
        for text, mtbf, intervals in ((question, 480, (8, 16, 32, 64, 128)),
                                      (exercise, 120, (8, 16, 32))):
            for every in intervals:
                goodput = every / (mtbf * math.expm1((every + 1) / mtbf))
                self.assert_shows(text, f"{every}min", 100 * goodput, 0.6)
        self.assertIn(f"here {math.sqrt(2 * 480):.0f} minutes", question)
        self.assertIn(f"halves to {math.sqrt(2 * 120):.1f} minutes", exercise)

    def test_optical_switches(self):
        question, exercise = self.lesson("optical-switches").split("## Going further")
        whole = 0.99**16
        jobs = sum(math.comb(64, cubes) * whole**cubes * (1 - whole)**(64 - cubes) * (cubes // 8)
                   for cubes in range(65))
        self.assertIn(f"{jobs / 8:.1%} of the pod", question)
        self.assertIn(f"= {0.99**128:.0%} of the time", question)
        self.assert_shows(question, "ocs", 100 * jobs / 8, 1)
        self.assert_shows(exercise, "ocs", 100 * whole, 1)

    def test_sharding(self):
        page = self.lesson("sharding")
        parameters = 8.03e9
        for part, size in (("weights", 4), ("optimizer", 8), ("gradients", 2)):
            self.assert_shows(page, part, size * parameters / GIB, 0.05)
        self.assertIn(f"{14 * parameters / GIB:.0f} GiB, so", page)
        copies, sharded, kept = (
            self.ask("step", "sharding.json", "--set", f"jobs.llama.train.{change}")["jobs"][0]
            for change in ("parallel.data=16", "parallel.fsdp=16", "remat=none"))
        self.assertIn("memory", copies["rejected"])
        self.assertGreater(sharded["parts_s"]["fsdp"], 0)
        activations = [it["memory_bytes"]["activations"] for it in (copies, sharded, kept)]
        self.assertEqual(activations[0], activations[1])
        self.assertGreater(activations[2], 5 * activations[1])
        self.assertLess(kept["step_time_s"], sharded["step_time_s"])
        self.assertNotIn("recomputing", kept["parts_s"])

    def test_batching(self):
        page = self.lesson("batching")
        for batch in (1, 4, 16, 64, 256):
            iteration_ms = 10 + 0.5 * batch
            shown = re.search(rf"^ +{batch} +{iteration_ms:g} ms +([\d.,]+)", page, re.MULTILINE)
            self.assert_near(shown.group(1).replace(",", ""), 1e3 * batch / iteration_ms, 0.002)
        capped = self.ask("run", "batching.json", "--set", "jobs.chat.serve.max_batch=40",
                          "--set", "jobs.chat.serve.requests.concurrency=256")
        self.assertGreater(capped["by_job"]["chat"]["serving"]["ttft_s"]["p50"], 60)

    def test_quotas(self):
        """A lent pod runs 4 jobs until hour 4, then 2 beside product's, and the last 2 from 5."""
        page = self.lesson("quotas")
        self.assert_shows(page, "0 +never", 8 / 2 * 4, 0)
        self.assert_shows(page, "8 +never", 5 + 4, 0)
        self.assert_shows(page, "8 +any", 2 + 4 + 4, 0)
        self.assert_shows(page, "chip_s.evicted", 2 * 4 * 10 / 60, 0.001)
