"""The scenarios of published fleets follow from their inputs, and their page is current."""

import math

from program import ROOT
from worked import WorkedTest

FOLDER = ROOT / "scenarios" / "fleets"


class RealFleets(WorkedTest):
    def means(self, name, *flags):
        result = self.ask("sweep", FOLDER / f"{name}.json", "--replications", 3, *flags)
        return [{key: it["mean"] for key, it in point["metrics"].items()}
                for point in result["points"]]

    def test_the_page(self):
        self.follow("docs/real-fleets.md")

    def test_they_are_valid_without_a_warning(self):
        self.assertEqual(self.call("validate", *FOLDER.glob("*.json")).stderr, "")

    def test_goodput_follows_metas_formula(self):
        page = (ROOT / "docs" / "real-fleets.md").read_text(encoding="utf-8")
        sizes = (512, 2048, 4096, 16384)
        points = self.means("meta", "--vary", f"jobs.train.chips={','.join(map(str, sizes))}",
                            "--metric", "job_goodput")
        for gpus, point in zip(sizes, points):
            failures_per_min = gpus / 8 * 6.5 / 1000 / 1440
            interval_min = math.sqrt(2 * 5 / failures_per_min)
            formula = (1 - failures_per_min * (5 + interval_min / 2)) / (1 + 5 / interval_min)
            self.assertIn(f"{formula:.1%}", page.split("the formula gives")[1].split("```")[0])
            self.assertAlmostEqual(point["job_goodput"], formula, delta=0.015)

    def test_an_elastic_job_pays_twice_for_each_interruption(self):
        """An interruption that comes during a resize shares it."""
        summary = self.ask("run", FOLDER / "gemini.json")
        self.assertAlmostEqual(summary["runtime_goodput"], math.exp(-2 * 3 * 30 / 3600), delta=0.01)
