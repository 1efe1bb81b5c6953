"""The pages of sweeps, plans and comparisons, in a browser."""

import json

from pages import HOSTILE, PageTest
from scenarios import ideal
from studies import SOMETIMES, STARVING, UNIFORM

# Four jobs of an hour, each on a whole pod: n pods end after 4 / n hours, rounded up.
FOUR = {**ideal({"name": "j", "chips": 4, "count": 4, "duration": "1h"}),
        "expect": {"end_s": {"max": "2h"}}}


class StudyPageTest(PageTest):
    def study(self, command, scenario, *words, status=0, **window):
        self.call(command, self.save("s.json", scenario), *words, "--replications", 3, "--out",
                  "out", status=status)
        self.show("out/report.html", **window)

    def heights(self):
        """Of the first curve's points, and of the target."""
        return ([y for _, y in self.layers("#chosen", "means")[0]],
                self.layers("#chosen", "target")[0][0][1])

    def test_a_plan_shows_its_answer_and_draws_the_target(self):
        self.study("plan", FOUR, "--vary", "pod.count=1..4")
        self.assert_says("#answer", "pod.count = 2", "at most 2 h")
        self.assertEqual([(row[0], row[3], row[2]) for row in self.page.rows("#points")],
                         [("1", "4 h", "✗ missedend_s should be at most 2 h"),
                          ("2", "2 h", "✓ met"), ("3", "2 h", "✓ met"), ("4", "1 h", "✓ met")])
        curve, target = self.heights()
        for height, hours in zip(curve, (4, 2, 2, 1), strict=True):
            self.assert_near(height / target, hours / 2, 0.01)
        self.assertEqual(len(self.layers("#chosen", "answer")[0]), 1)
        self.assert_says("#multiples", "chance of meeting every limit")
        self.page.press("#chosen", "ArrowRight", "ArrowRight")
        self.assert_says("#tooltip", "pod.count = 2", "end_s: 2 h")

    def test_a_star_is_drawn_across_its_entries(self):
        """The four jobs keep one pod busy for four hours, and two for the first two."""
        self.study("sweep", {**FOUR, "until": "4h", "period": "1h",
                             "expect": {"by_period.*.utilization": {"min": 0.5}}},
                   "--vary", "pod.count=1,2", "--metric", "by_period.*.utilization")
        self.assert_says("#entries", "pod.count = 2", "target: at least 50%")
        self.assertEqual([[y for _, y in curve]
                          for curve in self.layers("#entries .plot", "means")],
                         [[1, 1, 1, 1], [1, 1, 0, 0]])

    def test_a_search_shows_the_lowest_and_not_the_first(self):
        """Two pods of 4 chips cost 16 for two hours, as do four for one; three cost 24."""
        self.study("plan", FOUR, "--set", "pod.override.price=1", "--set", "jobs.j.team=blue",
                   "--vary", "pod.count=3,1,2,4", "--minimize", "cost_usd")
        for _ in range(2):
            self.assertEqual(self.page.on("#answer .answer", "it.textContent"), "pod.count = 2")
            self.assert_says("#answer", "within luck", "pod.count = 4", "blue", "$16.00")
            self.assertEqual(len(self.layers("#chosen", "answer")[0]), 1)
            self.assertEqual(self.layers("#costs", "marks"),
                             [[[7200, 24], [14400, 16], [7200, 16], [3600, 16]]])
            self.assertEqual(self.layers("#costs", "answer"), [[[7200, 16]]])
            self.assertEqual({x for x, _ in self.layers("#costs", "target")[0]}, {7200})
            self.call("report", "out")
            self.show("out/report.html")

    def test_a_plan_of_two_settings_gives_every_answer(self):
        self.study("plan", FOUR, "--vary", "jobs.j.duration=30min,2h,3h", "--vary",
                   "pod.count=1,2,4", status=0)
        self.assertEqual([row[:2] for row in self.page.rows("#answer")[:3]],
                         [["jobs.j.duration = 30min", "pod.count = 1"],
                          ["jobs.j.duration = 2h", "pod.count = 4"],
                          ["jobs.j.duration = 3h", "✗ none"]])
        self.assert_says("#answer", "In 1 of 3 cases, none meets")
        self.assertNotIn("pod.count", self.page.text("#answer .answer"))

    def test_a_target_with_a_chance_is_drawn_against_the_chance(self):
        self.study("plan", {**FOUR, "expect": {"end_s": {"max": "2h", "chance": 0.9}}},
                   "--vary", "pod.count=1,2")
        self.assert_says("#chosen-title", "chance that end_s is at most 2 h")
        self.assertEqual(self.heights(), ([0, 1], 0.9))
        self.assertEqual(self.layers("canvas[aria-label=end_s]", "target"), [])

    def test_the_table_has_every_metric_that_was_asked_for(self):
        metrics = ["end_s", "chips", "utilization", "cost_usd", "jobs.completed",
                   "jobs.wait_s.max", "jobs.submitted"]
        self.study("sweep", FOUR, "--set", "expect=null", "--vary", "pod.count=1",
                   *(word for metric in metrics for word in ("--metric", metric)))
        self.assertEqual(self.page.rows("#points")[0][3:],
                         ["4 h", "4", "100%", "$16.00", "4", "3 h", "4"])

    def test_a_point_names_its_first_miss(self):
        self.study("sweep", {**FOUR, "expect": {"by_job.*.wait_s.max": {"max": "1h"}}})
        self.assert_says("#points", "by_job.*.wait_s.max should be at most 1 h",
                         "first in by_job.j.wait_s.max")

    def test_a_plan_says_if_its_replications_cannot_show_the_chance(self):
        """Three successes in three show a chance of 0.025^(1/3), or 29%."""
        job = {"name": "j", "chips": 4, "duration": {"uniform": ["1h", "2h"]}}
        for chance, status, saying in ((0.25, 0, "whole intervals"), (0.95, 1, "might do")):
            self.study("plan", ideal(job, expect={"end_s": {"max": "2h", "chance": chance}}),
                       "--vary", "pod.count=1,2", status=status)
            self.assert_says("#answer", saying)
        self.assert_says("#warnings", "3 show only a chance of 29.2% or more")

    def test_so_does_a_stored_plan_that_called_it_met(self):
        self.study("plan", {**UNIFORM, "expect": {"end_s": {"max": 100, "chance": 0.95}}},
                   "--vary", "pod.count=1", status=1)
        stored = (self.folder / "out" / "study.json").read_text(encoding="utf-8")
        self.save("out/study.json", stored.replace('"unsure"', '"met"'))
        self.call("report", "out")
        self.show("out/report.html")
        self.assert_says("#answer", "too few replications")

    def test_starved_jobs_are_named(self):
        self.study("plan", {**STARVING, "expect": {"jobs.wait_s.p95": {"max": "1min"}}},
                   "--vary", "pod.count=1,2")
        self.assert_says("#answer", "pod.count = 1 will not do: 3 jobs starved")
        self.assertEqual(self.page.rows("#points")[0][2], "✗ missed3 jobs starved")
        self.study("compare", STARVING, "--set", "jobs.hard.duration=30min", "--with", "events=[]")
        self.assert_says("#differences", "higher, but a starves more jobs")

    def test_a_mean_over_some_runs_says_so(self):
        metric = ("--metric", "jobs.turnaround_s.max")
        self.study("sweep", SOMETIMES, *metric)
        stored = json.loads((self.folder / "out" / "study.json").read_text(encoding="utf-8"))
        saying = f"over {stored['points'][0]['metrics'][metric[1]]['replications']} of 3 runs"
        self.assert_says("#points", saying)
        self.assertEqual(self.page.on("#chosen", "Chart.getChart(it).data.datasets[1]"
                                                 ".pointBackgroundColor"), ["#ffffff"])
        self.assert_says("#chosen-notes", "only some of its runs")
        self.page.press("#chosen", "ArrowRight")
        self.assert_says("#tooltip", saying)
        self.study("compare", SOMETIMES, *metric, "--with", "pod.count=2")
        self.assert_says("#differences", saying)

    def test_a_plan_may_have_no_answer(self):
        self.study("plan", FOUR, "--vary", "jobs.j.duration=3h,4h", status=1, width=400)
        self.assert_says("#answer", "None meets")
        self.assertEqual(self.layers("#chosen", "answer"), [])
        self.assert_says("#answer", "4h is missed: end_s should be at most 2 h")

    def test_a_sweep_offers_each_metric_and_each_setting(self):
        self.study("sweep", FOUR, "--vary", "scheduler.queue=fifo,easy", "--vary",
                   "jobs.j.duration=1h,2h", "--vary", "pod.count=1,2,4")
        self.assertEqual(len(self.layers("#chosen", "means")), 2)
        self.assert_says("#series", "scheduler.queue = easy")
        self.page.set("[data-for='jobs.j.duration']", 1)
        curve, target = self.heights()
        self.assert_near(curve[0] / target, 8 / 2, 0.01)
        self.page.set("[data-for=Across]", 0)
        self.assertEqual(self.page.on("#chosen", "Chart.getChart(it).scales.x.ticks"
                                                 ".map(tick => tick.label)"), ["fifo", "easy"])
        self.assertEqual(self.layers("#chosen", "means"), [])  # no line joins mere names
        for index in range(0, self.count("#metric option"), 7):
            self.page.set("#metric", index)
            self.page.on("#log", "it.click()")
            self.assert_says("#chosen-title", self.page.on("#metric", "it.selectedOptions[0].text"))
            self.assert_clean()

    def test_rejected_jobs_are_named_at_the_top(self):
        self.study("sweep", FOUR, "--vary", "jobs.j.chips=4,5", "--set", "expect=null")
        self.assert_says("#rejections", "jobs.j.chips = 5: 4 a run.")
        self.assertNotIn("= 4", self.page.text("#rejections"))
        self.study("compare", FOUR, "--with", "jobs.j.chips=5", "--set", "expect=null")
        self.assert_says("#rejections", "b: 4 a run.")
        self.study("sweep", FOUR, "--vary", "jobs.j.chips=2,4", "--set", "expect=null")
        self.assertFalse(self.page.on("#rejections", "it.checkVisibility()"))

    def test_a_long_setting_fits_under_a_small_plot(self):
        self.study("sweep", FOUR, "--set", "jobs.j.name=a-job-with-rather-a-long-name",
                   "--vary", "jobs.a-job-with-rather-a-long-name.duration=1h..16h:x2")
        self.assertRegex(self.page.on("#multiples canvas", "Chart.getChart(it).options.scales.x"
                                                           ".title.text"), r"….* \(log scale\)")
        self.assertEqual(self.cut_labels(), [])

    def test_random_metrics_have_intervals(self):
        self.study("sweep", UNIFORM, "--metric", "end_s")
        self.assertEqual(len(self.layers("#chosen", "intervals")), 1)
        self.assertRegex(self.page.rows("#points")[0][2], r"s to .* s$")

    def test_an_interval_is_shown_only_as_far_as_its_metric_can_go(self):
        """With two degrees of freedom, 99.9% reaches 31.6 standard errors to each side."""
        job = {"name": "j", "chips": 2, "duration": {"exponential": "1h"}}
        self.study("sweep", ideal(job), "--metric", "end_s", "--confidence", "99.9%")
        self.assert_says("#points", "0 s to ")

    def test_a_comparison_shows_differences_and_the_first_decision(self):
        self.study("compare", FOUR, "--with", "pod.count=2")
        self.assertEqual(self.page.rows("#differences")[0],
                         ["end_starget: at most 2 h", "4 h", "2 h", "", "−2 h", "", "✓ better"])
        self.assertEqual(self.count("#differences .target"), 1)
        self.assert_says("#divergence", "j#1", "at 0 s", "capacity", "start on chips 4-7")
        self.assert_says("#affected", "2 jobs shorter, at 1 h; that gap closed 2 h later, at 3 h")
        self.assertIn(["j#3", "−2 h"], [row[:2] for row in self.page.rows("#affected")])
        self.page.set("#find", "chips")
        self.assertEqual(self.page.rows("#others")[0][:3], ["chips", "4", "8"])
        self.study("compare", FOUR, "--with", "scheduler.queue=easy")
        self.assert_says("#divergence", "None")

    def test_a_comparison_judges_every_metric_and_ignores_rounding(self):
        # Saves and a restart add to the time, and leave the work that was kept as it is.
        job = {"name": "j", "chips": 3, "duration": "1000.1s",
               "checkpoint": {"every": "70.7s", "save": "1.1s"}}
        failure = {"name": "f", "at": "1d", "target": "chip:0", "do": "fail"}
        self.study("compare", ideal(job, events=[failure]), "--with", "events.f.at=333.3s")
        self.page.on("#all", "it.click()")
        for path, reading in (("jobs.restarts", "✗ worse"), ("runtime_goodput", "✗ worse"),
                              ("chip_s.total", "higher"), ("chip_s.productive", "the same")):
            self.page.set("#find", path)
            row = self.page.rows("#others")[0]
            self.assertEqual((row[0], row[-1]), (path, reading))

    def test_names_stay_text(self):
        scenario = {**ideal({"name": HOSTILE[1], "chips": 4, "count": 2, "duration": "1h"}),
                    "name": HOSTILE[0]}
        self.study("sweep", scenario, "--vary", f"jobs[0].user={HOSTILE[0]},{HOSTILE[2]}")
        self.assert_says("#points", HOSTILE[0], HOSTILE[2])
        self.assert_says("#metric", HOSTILE[1])
        self.assert_no_markup_from_names()
        self.study("compare", scenario, "--with", "pod.count=2")
        self.assert_says("#divergence", HOSTILE[1])
        self.assert_no_markup_from_names()
