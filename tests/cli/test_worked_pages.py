"""The worked pages' commands run, and print what the pages show."""

from program import ROOT
from worked import WorkedTest


class Pages(WorkedTest):
    def test_capacity_planning(self):
        self.follow("docs/capacity-planning.md")

    def test_collectives(self):
        self.follow("docs/collectives.md")

    def test_kubernetes(self):
        self.follow("docs/kubernetes.md")

    def test_studies(self):
        self.follow("docs/studies.md")

    def test_tutorial(self):
        self.follow("docs/tutorial.md")

    def test_serving(self):
        self.follow("docs/serving.md")

    def test_what_if(self):
        self.follow("docs/what-if.md")

    def test_policy_regression(self):
        self.follow("docs/policy-regression.md")

    def test_their_scenarios_are_valid_without_a_warning(self):
        paths = [path for folder in ("studies", "gate")
                 for path in (ROOT / "scenarios" / folder).glob("*.json")
                 if path.stem != "baseline" and "." not in path.stem]
        self.assertEqual(self.call("validate", *paths).stderr, "")
