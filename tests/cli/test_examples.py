"""Every bundled scenario runs, and shows what its note says."""

import json
import re

from program import GIB, HOP, LINK, ROOT, ProgramTest

FOLDER = ROOT / "scenarios"


class Examples(ProgramTest):
    def play(self, name, *settings, status=0):
        flags = [word for setting in settings for word in ("--set", setting)]
        return self.ask("run", FOLDER / f"{name}.json", *flags, status=status)

    def test_all_are_valid_without_a_warning_and_have_a_test(self):
        paths = sorted(FOLDER.glob("*.json"))
        self.assertEqual(self.call("validate", *paths).stderr, "")
        for path in paths:
            self.assertTrue(hasattr(self, f"test_{path.stem.replace('-', '_')}"), path)
            self.assertEqual(json.loads(path.read_text(encoding="utf-8"))["format"], 1)

    def test_demo(self):
        summary = self.play("demo")
        accounts, served = summary["chip_s"], summary["by_job"]["chat"]["serving"]
        self.assert_near(summary["tokens"], 55e9, 1e-4)
        self.assert_near(served["requests"]["submitted"], 5 * 3.95 / 6 * 7 * 86400, 0.005)
        self.assertGreater(served["replicas"]["max"], 2)
        self.assertGreaterEqual(accounts["down"], 64 * (6 * 3600 - 60))
        for account in ("slowed", "lost", "detect", "checkpoint"):
            self.assertGreater(accounts[account], 0, account)

    def test_serving(self):
        summary = self.play("serving")
        served = summary["by_job"]["chat"]["serving"]
        self.assert_near(served["requests"]["submitted"], 40 * 7 * 86400, 0.002)
        self.assertGreater(summary["by_team"]["research"]["borrowed_chip_s"], 0)
        self.assertGreater(summary["by_team"]["research"]["reclaims"], 0)
        self.assertGreater(summary["by_job"]["chat"]["restarts"], 0)

    def test_jax(self):
        """The job ends later by as long as the slow links cost it."""
        healthy, summary = self.play("jax", "events=[]"), self.play("jax")
        lost_s = summary["end_s"] - healthy["end_s"]
        self.assertTrue(0 < lost_s < 0.75 * 600, lost_s)
        self.assert_near(summary["chip_s"]["slowed"], 16 * lost_s, 1e-3)

    def test_starter(self):
        summary = self.play("starter")
        self.assertEqual((summary["jobs"]["restarts"], summary["chip_s"]["down"]), (1, 15 * 60))

    def test_failure(self):
        self.assert_near(self.play("failure")["chip_s"]["lost"], 32 * 28 * 60)

    def test_health(self):
        staying, moving = self.play("health"), self.play("health", "scheduler.move_below=0.8")
        self.assertGreater(staying["end_s"], 3600 + (20000 - 3600) / 0.6)
        self.assertEqual((moving["jobs"]["restarts"], moving["chip_s"]["slowed"]), (1, 0))

    def test_load(self):
        self.assertEqual(self.play("load")["chip_s"]["slowed"], 0)
        blind = self.play("load", "scheduler.selection=round_robin", status=1)
        self.assert_near(blind["chip_s"]["slowed"], 3 * 8 * 7 * 1800)  # days, jobs, chips

    def test_strategies(self):
        """Each of the ring's six rounds moves a quarter of the buffer."""
        spread, close = (self.play("strategies", f"scheduler.selection={name}")["end_s"] / 1000
                         for name in ("least_loaded", "locality_aware"))
        self.assert_near(spread, 0.01 + 6 * (GIB / 4 / (LINK - 20e9) + 10 * HOP), 1e-3)
        self.assert_near(close, 0.01 / 0.95 + 6 * (GIB / 4 / LINK + HOP), 1e-3)

    def test_contention(self):
        apart = self.play("contention", "jobs.a.on=[0,1]", "jobs.b.on=[2,3]", status=1)
        self.assert_near(self.play("contention")["end_s"], 2 * apart["end_s"], 1e-4)

    def test_multislice(self):
        slowed, calm = self.play("multislice"), self.play("multislice", "events=null")
        self.assert_near(slowed["chip_s"]["slowed"], 512 * (slowed["end_s"] - calm["end_s"]))
        self.assertGreater(slowed["end_s"], calm["end_s"])

    def test_generations(self):
        """Each pool of 1,024 chips is paid for 30 days, and makes tokens in its productive time."""
        pools = self.play("generations")["by_device"]
        for alone, price in zip(self.ask("step", FOLDER / "generations.json")["jobs"],
                                (1.2, 4.2, 2.7), strict=True):
            pool = pools[alone["device"]]
            tokens = 15e12 * pool["job_goodput"] * 30 * 86400 / alone["time_s"]
            self.assert_near(pool["cost_per_million_tokens_usd"],
                             1024 * price * 30 * 24 / (tokens / 1e6), 1e-5)
            self.assertGreater(pool["chip_s"]["lost"], 0)
        cheapest = min(pools, key=lambda name: pools[name]["cost_per_million_tokens_usd"])
        self.assertEqual(cheapest, max(pools, key=lambda name: pools[name]["tokens"]))

    def test_v4_year(self):
        """Its 1,024 machines fail 0.82 times a day, and take 4 chips down for 8 hours each time."""
        summary = self.play("v4-year", "jobs.train.step=[{\"compute\": \"1s\"}]")
        self.assert_near(summary["chip_s"]["down"], 365 * 0.82 * 4 * 8 * 3600, 0.25)
        self.assertGreater(self.play("v4-year", "until=2d")["jobs"]["completed"], 0)


class Readme(ProgramTest):
    TEXT = (ROOT / "README.md").read_text(encoding="utf-8")

    def test_its_commands_run(self):
        commands = re.findall(r"^build/podsim (.*)$", self.TEXT, re.MULTILINE)
        self.assertTrue(commands)
        (self.folder / "scenarios").symlink_to(FOLDER)
        for command in commands:
            self.assertTrue(self.call(*command.split("#")[0].split()).stdout)

    def test_the_scenario_in_the_manual_completes(self):
        page = (ROOT / "docs" / "scenarios.md").read_text(encoding="utf-8")
        scenario = self.save("s.json", re.search(r"```json\n(.*?)```", page, re.DOTALL).group(1))
        self.assertEqual(self.ask("run", scenario)["by_job"]["llm"]["completed"], 1)

    def test_it_links_to_every_page(self):
        self.assertEqual(set(re.findall(r"\(docs/([\w-]+\.md)\)", self.TEXT)),
                         {page.name for page in (ROOT / "docs").glob("*.md")})
