"""The page of a run with teams, periods, crews and elastic jobs, in a browser."""

import random

from fleet import event, on_ideal
from pages import HOSTILE, PageTest
from test_series import SLOW_START
from test_shared_fleet_properties import draw_fleet
from test_teams import of, team


class SharedFleetPage(PageTest):
    def play(self, scenario):
        self.call("run", self.save("s.json", scenario), "--out", "out")
        self.show("out/report.html")

    def test_it_has_teams_periods_and_repairs(self):
        """One team borrows 2 chips for an hour. The second repair waits 30 min for the first."""
        faults = [event(3600, f"chip:{chip}", "fail", lasts=1800) for chip in (0, 1)]
        self.play(on_ideal("4", of(HOSTILE[1], "j", 4, seconds=3600), until="2h", period="1h",
                           teams=[team(HOSTILE[1], 2), team("b", 2)], events=faults,
                           repairs={"crews": 1}, scheduler={"fair_sharing": True}))
        self.assert_says("#by-team", HOSTILE[1], "Borrowed chip-hours", "$6.00", "$2.00")
        self.assert_says("#by-period", "100%", "$4.00")
        self.assert_says("#tiles", "15 min", "2 repairs")
        self.assert_says("header", "fair sharing")
        self.assert_no_markup_from_names()
        self.assertEqual(self.levels(f"{HOSTILE[1]}: chips against its quota"),
                         {"held": [4, 0], "quota": [2]})
        self.assertEqual(self.levels("Chips down"), {"failed or unhealthy": [0, 2, 1]})
        self.assertEqual(self.levels("Repairs that wait for a crew"), {"waiting": [0, 1, 0]})

    def test_pools_show_their_chips_power_and_cost(self):
        """For the first of two hours, a job on each pool; the second is paid only when held."""
        chip = {"idle_power": "10W", "busy_power": "100W"}
        pools = [{"name": "own", "device": "ideal", "shape": "2", "power_cap": "150W",
                  "override": {**chip, "price": 1}},
                 {"name": "rent", "device": "ideal", "shape": "2", "billing": "on_demand",
                  "override": {**chip, "price": 5}}]
        self.play({"pod": pools, "until": "2h", "period": "1h",
                   "jobs": [{"chips": 1, "count": 2, "duration": "1h"}]})
        self.assertEqual(self.levels("rent: chips"), {"held": [1, 0], "held or free": [2]})
        self.assertEqual(self.levels("own: power"), {"drawn": [110, 20], "cap": [150]})
        self.assertEqual(self.levels("The fleet: power"), {"drawn": [210, 20]})
        self.assertEqual(self.levels("Cost an hour"), {"own": [2], "rent": [2 + 5, 2]})
        self.page.mouse("Moved", "#period-costs", 0.3, 0.5)
        self.assert_says("#tooltip", "Period 0, from 0 s: $7.00", "own: $2.00", "rent: $5.00")

    def test_an_elastic_job_shows_its_size(self):
        job = {"name": "e", "slice": "2", "slices": 2, "min_slices": 1, "duration": "1h"}
        self.play({"pod": {"device": "ideal", "shape": "2", "count": 2}, "jobs": [job],
                   "events": [event(600, "chip:0", "fail", lasts=600)]})
        self.assertEqual(self.levels("e: chips"), {"held": [4, 2, 4], "its most": [4]})
        self.assert_says("#worst-faults", "chip:0 failed", "Resized e")

    def test_a_service_shows_its_latency_and_replicas_against_its_targets(self):
        """Of the first minute's six requests, five take 1 s and one 6 s."""
        self.play(SLOW_START)
        self.assertEqual(self.levels("s: replicas"), {"serving": [0, 1], "wanted": [1]})
        self.assertEqual(self.levels("s: time to first token"),
                         {"median": [1], "p99": [1 + 0.95 * 5, 1], "target": [2]})
        self.assertEqual(self.levels("s: requests within the targets"),
                         {"of those that ended": [0.833333, 1]})

    def test_random_fleets_are_drawn_without_a_mistake(self):
        for seed in range(1, 7):
            self.play(draw_fleet(random.Random(seed)))
            self.page.set("#slider", int(self.page.on("#slider", "it.max")) // 3)
            self.assert_says("#by-team", "Team")
            self.assertNotIn("sampled", self.page.text("#plots"))  # so it agrees with the log
