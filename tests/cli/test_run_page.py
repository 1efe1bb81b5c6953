"""A run's report.html, in a browser."""

import bisect
import csv
import json
import random
import shutil

from fleet import event, on_ideal
from pages import HOSTILE, PageTest
from program import ROOT
from test_serving import COMING_AND_GOING

RUNNING, CAPACITY, FREE, INK, FAILED_LINK = "#0072b2", "#e69f00", "#eceff3", "#17212b", "#b30000"
LOW_HEALTH, FADED, CHOSEN = CAPACITY, "#cfd6de", "#5b9fd6"

# a runs on half the pod from 0 to 100 s, and then b on all of it until 150 s.
QUEUE = on_ideal("2x2", {"name": "a", "chips": 2, "duration": "100s"},
                 {"name": "b", "slice": "2x2", "duration": "50s", "submit": "20s", "user": "ann"})

# The pairs of colours that lie on either side of a narrow gap in a canvas, across or down.
GAPS = """{
    const {data, width, height} = it.getContext('2d').getImageData(0, 0, it.width, it.height);
    const pixels = new DataView(data.buffer);
    const at = i => pixels.getUint32(4 * i);
    const name = i => '#' + (at(i) >>> 8).toString(16).padStart(6, '0');
    const pairs = new Set();
    for (const step of [1, width]) {
        for (let i = 0; i < width * (height - 6); i++) {
            const end = at(i) && !at(i + step) && [2, 3, 4, 5].find(n => at(i + n * step));
            if (end) pairs.add([name(i), name(i + end * step)].join());
        }
    }
    return [...pairs].map(pair => pair.split(','));
}"""


def stream(*mix, **rest):
    return {"name": "s", "every": {"exponential": "5min"}, "duration": {"exponential": "1h"},
            "mix": list(mix), **rest}


class RunPageTest(PageTest):
    def play(self, scenario, status=0, **window):
        self.call("run", self.save("s.json", scenario), "--out", "out", status=status)
        self.show("out/report.html", **window)

    def slide_to(self, share):
        self.page.set("#slider", round(share * int(self.page.on("#slider", "it.max"))))

    def assert_map_agrees_with_timeline(self, shares):
        with open(self.folder / "out" / "timeline.csv", encoding="utf-8") as file:
            rows = list(csv.DictReader(file))
        times = [float(row["time_s"]) for row in rows]
        for share in shares:
            self.slide_to(share)
            # The slider may land on a break within half a step.
            first, last = (bisect.bisect(times, (share + side / 2048) * times[-1])
                           for side in (-1, 1))
            busy = "|".join(f"{int(row['busy_chips']):,}" for row in rows[max(first - 1, 0):last])
            self.assertRegex(self.page.text("#moment"), f"^({busy}) of", share)

    def test_the_metrics_are_the_runs(self):
        self.play({**QUEUE, "expect": {"utilization": {"min": 0.9}, "end_s": {"max": "1h"}}}, 1)
        self.assert_says("#tiles", "Utilisation66.7%", "Jobs completed2", "longest 1 min 20 s")
        self.assertEqual(self.page.rows("#expectations"),
                         [["✗ missed", "utilization", "66.7%", "at least 90%"],
                          ["✓ met", "end_s", "2 min 30 s", "at most 1 h"]])
        self.assertEqual([(row[0], row[2]) for row in self.page.rows("#ledger")],
                         [("Held by jobs", "400"), ("productive", "400"), ("Not held", "200"),
                          ("reserved", "160"), ("idle", "40")])
        self.assertEqual([row[:3] for row in self.page.rows("#waits")],
                         [["2", "1", "0 s"], ["4", "1", "1 min 20 s"]])
        self.assertEqual(self.page.rows("#by-user")[0][:2], ["ann", "1 of 1"])
        self.assertNotIn("Step", self.page.text("#by-job"))
        self.assertEqual(self.levels("Queue"), {"jobs queued": [0, 1, 0], "jobs running": [1]})
        self.assertEqual(self.levels("Utilisation"),
                         {"held by jobs": [2, 4], "largest free slice": [2, 0], "healthy": [4]})

    def test_a_service_shows_its_requests_though_replicas_leave_the_queue(self):
        self.play(on_ideal("2", COMING_AND_GOING, until="12min"))
        self.assertEqual(self.page.rows("#services")[0][:3], ["s", "396", "0"])
        self.assert_map_agrees_with_timeline([0.2, 0.45, 0.9])

    def test_a_stream_shows_its_step_and_the_cost_of_one_job(self):
        self.play({"pod": {"device": "ideal", "shape": "2", "override": {"price": 3}},
                   "jobs": [{"chips": 2, "count": 2, "steps": 60, "step": [{"compute": "1min"}]}]})
        self.assertEqual(self.page.rows("#by-job")[0][-3:], ["1 min", "100%", "$6.00"])

    def test_goodput_counts_the_wait_for_a_repair_and_shows_what_is_not_saved(self):
        """It works for the first 10 s and the last 50 s of 100 s, and never saves."""
        self.play(on_ideal("2", {"name": "a", "chips": 2, "duration": "1h"}, until="100s",
                           events=[event(10, "chip:0", "fail", lasts=40)]))
        self.assert_says("#tiles", "Job goodput0% to 50%")
        self.assert_says("#by-job", "0% to 50%")
        self.assert_says("#unsaved", "100% of the productive time is not saved")
        self.assert_says("#warnings", "job a: most of its productive time is not saved")

    def test_pools_and_devices_have_their_own_rows(self):
        pools = [{"name": name, "device": "ideal", "shape": "4"} for name in HOSTILE[:2]]
        self.play({"pod": [*pools, {"device": "v5e", "shape": "2x2"}],
                   "jobs": [{"chips": 2, "duration": "1h"}]})
        self.assert_says("#by-pool", f"{HOSTILE[0]}1 of 1400 s0 s100%50%0%50%$4.00$4.00")
        self.assert_says("#by-device", "ideal1 of 1800 s0 s100%25%0%75%$8.00$8.00")
        self.assert_no_markup_from_names()

    def test_results_of_the_first_format_are_shown_whole(self):
        shutil.copytree(ROOT / "tests" / "formats" / "1" / "run", self.folder / "old")
        stored = json.loads((self.folder / "old" / "summary.json").read_text(encoding="utf-8"))
        self.call("report", "old")
        self.show("old/report.html")
        self.assert_says("#tiles", f"Runtime goodput{100 * stored['runtime_goodput']:.3g}%")
        self.assert_says("#by-job", "Runtime goodput", *stored["by_job"])

    def test_bars_are_as_long_as_runs_and_waits(self):
        self.play(QUEUE)
        colours = self.page.colours("#gantt")
        # A wait of 80 s is half as thick as the runs of 150 s.
        self.assert_near(colours[CAPACITY] / colours[RUNNING], 80 / 2 / 150, 0.05)

    def test_the_keyboard_reads_out_each_bar(self):
        self.play({**QUEUE, "scheduler": {"detect": "5s"},
                   "events": [event(130, "chip:3", "fail", lasts=20, name="oops")]})
        self.page.press("#gantt", "ArrowDown", "ArrowDown")
        self.assert_says("#tooltip", "user ann", "Waited 1 min 20 s – capacity: too few chips",
                         "Broke at 2 min 10 s – chip 3 failed; 30 s of work lost; "
                         "kept its chips for 5 s", "Waited 15 s", "Finished at 3 min 20 s")
        self.page.press("#gantt", "ArrowUp", "ArrowUp")
        self.assert_says("#tooltip", "chip:3 failed", "oops", "From 2 min 10 s, for 20 s")
        self.page.press("#gantt", "Enter")
        self.assert_says("#gantt-hint", "1 job in view")
        self.page.press("#gantt", "0")
        self.assert_says("#gantt-hint", "2 jobs in view")

    def test_a_reason_that_returns_is_shown_again(self):
        # One chip is free, then two that lie apart, then one again.
        self.play(on_ideal("4", {"name": "x", "on": [0], "duration": "10s"},
                           {"name": "y", "on": [1, 3], "duration": "60s"},
                           {"name": "w", "slice": "2", "duration": "10s"},
                           events=[event(30, "chip:0", "fail")]))
        self.page.set("#find", "w")
        self.page.press("#gantt", "ArrowDown")
        self.assertRegex(self.page.text("#tooltip"), r"(?s)10 s – capacity.*20 s – fragmentation"
                                                     r".*30 s – capacity")

    def test_the_pointer_zooms_sets_the_time_and_asks_for_details(self):
        self.play(QUEUE)
        self.page.mouse("Moved", "#queue", 0.5, 0.5)
        self.assert_says("#tooltip", "1 job running, 1 queued")
        for kind, across in (("Pressed", 0.9), ("Released", 0.9)):
            self.page.mouse(kind, "#queue", across, 0.5)
        self.assert_says("#moment", "4 of 4 chips held")
        for kind, across in (("Pressed", 0.8), ("Moved", 0.95), ("Released", 0.95)):
            self.page.mouse(kind, "#queue", across, 0.5)
        self.assert_says("#gantt-hint", "1 job in view")
        self.page.mouse("Moved", "#map", 0.45, 0.25)
        self.assert_says("#tooltip", "chip 0 at (0,0)", "b, on 4 chips")

    def test_the_slider_shows_jobs_health_and_links(self):
        self.play(on_ideal("4x4", {"name": "a", "slice": "2x2", "duration": "50s"}, until="128s",
                           events=[event(64, "chip:12-15", "fail"), event(96, "chip:13", "repair"),
                                   event(64, "chip:0", "health", 0.6),
                                   event(64, "link:0+x", "fail", lasts=16),
                                   event(64, "link:0+y", "degrade", 0.25)]))
        self.page.press("#slider", "Home")
        healthy = self.page.colours("#map")
        self.assert_says("#moment", "4 of 16 chips held")
        self.assertNotIn(FAILED_LINK, healthy)
        self.slide_to(0.5)
        self.assert_says("#now", "1 min 4 s")
        broken = self.page.colours("#map")
        self.assertIn(FAILED_LINK, broken)
        self.page.press("#map", "ArrowRight")
        self.assert_says("#tooltip", "No job", "Chip at 60% health", "Its +x link failed",
                         "Its +y link at 25% bandwidth")
        self.page.press("#later", "Enter", "Enter")
        self.assert_says("#now", "1 min 36 s")
        repaired = self.page.colours("#map")
        self.assertNotIn(FAILED_LINK, repaired)
        self.assert_near(repaired[INK] / broken[INK], 3 / 4, 0.05)

    def test_the_map_holds_what_the_timeline_does_on_every_kind_of_fleet(self):
        anywhere = {"chips": 7}, {"memory": "100GiB"}
        fleets = [({"device": "ideal", "shape": "100"}, anywhere),
                  ({"device": "ideal", "shape": "3x40", "chips": 101}, anywhere),
                  ({"device": "v5e", "shape": "8x8", "count": 3},
                   [{"slice": "4x4", "slices": 2}, {"slice": "2x4"}]),
                  ({"device": "v5p", "shape": "8x8x12", "count": 2},
                   [{"slice": "4x4x8"}, {"slice": "2x2x1"}, {"slice": "4x8x8"}, {"chips": 64}]),
                  ([{"device": "h100", "chips": 20}, {"device": "v4", "cubes": 3},
                    {"device": "ideal", "shape": "1x1x9"}], [*anywhere, {"slice": "4x4x4"}])]
        draw = random.Random(1)
        for number, (pod, mix) in enumerate(fleets):
            with self.subTest(pod=pod):
                faults = {"each": "host", "every": {"exponential": "3d"}, "do": "fail", "for": "1h"}
                self.play({"pod": pod, "until": "1d", "jobs": [stream(*mix)], "events": [faults],
                           "scheduler": {"queue": "easy", "detect": "5min", "sharing": number < 2}},
                          width=(400, 1280, 1920)[number % 3], scale=1 + number % 2)
                self.assert_map_agrees_with_timeline(draw.randrange(1024) / 1024 for _ in range(6))

    def test_jobs_that_touch_never_share_a_colour(self):
        self.play(on_ideal("16x16", stream({"slice": "2x2"}, {"slice": "2x4"}, {"slice": "1x3"},
                                           every={"exponential": "1min"}), until="1d"))
        for share in (0.25, 0.26, 0.9):
            self.slide_to(share)
            self.assertGreater(self.count("#moment button"), 7)
            # Only a white gap parts two jobs, or a job and a free chip.
            gaps = self.page.on("#map", GAPS)
            between_jobs = [(a, b) for a, b in gaps if FREE not in (a, b)]
            self.assertGreater(len(between_jobs), 20)
            self.assertEqual([a for a, b in between_jobs if a == b], [])

    def test_choosing_a_job_fades_the_others(self):
        self.play(on_ideal("4x4", {"chips": 12, "duration": "1h"}, {"chips": 4, "duration": "1h"}))
        self.assertNotIn(FADED, self.page.colours("#map"))
        self.page.press("#moment li:last-child button", "Enter")
        colours = self.page.colours("#map")
        self.assert_near(colours[FADED] / colours[CHOSEN], 12 / 4, 0.1)

    def test_a_slice_of_cubes_is_drawn_on_its_own_chips(self):
        self.play({"pod": {"device": "v5p", "shape": "8x8x8"},
                   "jobs": [{"name": "j", "slice": "4x4x8", "duration": "1h"}],
                   "events": [event(0, "cube:0-1", "drain"), event(0, "cube:3", "drain")]})
        self.assertEqual(self.levels("Utilisation")["held by jobs"], [128])
        for keys, chip, job in ((["ArrowDown"], "chip 0 at (0,0,0), host 0, cube 0", "No job"),
                                (["ArrowDown"] * 4, "(0,4,0), host 16, cube 2", "j, on 128"),
                                (["ArrowRight"] * 4, "(4,4,0), host 80, cube 6", "No job"),
                                (["ArrowUp"], "(4,3,0), host 72, cube 4", "j, on 128")):
            self.page.press("#map", *keys)
            self.assert_says("#tooltip", chip, job)

    def test_the_smallest_and_the_largest_fleets_are_drawn(self):
        self.play(on_ideal("1", {"chips": 1, "duration": 0}))
        self.assert_says("#ledger", "No time passed")
        self.play(on_ideal("1", {"chips": 2, "duration": "1s"}, until="1s"))
        self.assert_says("#not-completed", "rejected", "it needs 2 chips")
        self.play({"pod": {"device": "v5e", "shape": "16x16", "count": 1024},
                   "jobs": [{"slice": "16x16", "count": 256, "duration": "1h"}]})
        self.assert_says("#moment", "65,536 of 262,144 chips held")
        self.assertEqual(self.page.colours("#map")[FREE] % (262144 - 65536), 0)
        self.page.set("#pod-shown", 255)
        self.assertNotIn(FREE, self.page.colours("#map"))

    def test_the_legend_follows_the_map_from_marks_to_tints(self):
        self.play(on_ideal("128x128", {"chips": 1, "duration": "100s"},
                           events=[event(50, "chip:1000-1999", "health", 0.9)]))
        for share, is_tinted in ((0.25, False), (0.75, True)):
            self.slide_to(share)
            self.assertEqual(LOW_HEALTH in self.page.colours("#map"), is_tinted)
            swatch = self.page.colours("#map-legend li:last-child canvas")
            self.assertEqual(list(swatch) == [LOW_HEALTH], is_tinted)

    def test_the_map_opens_on_a_failure_with_jobs_running(self):
        self.play({**QUEUE, "until": "1000s",
                   "events": [event(10, "chip:3", "fail", lasts=20),
                              event(200, "chip:2", "fail", lasts=600)]})
        self.assert_says("#moment", "2 of 4 chips held", "chip:3 failed")

    def test_rejected_jobs_are_named_at_the_top(self):
        self.play(QUEUE)
        self.assertFalse(self.page.on("#rejections", "it.checkVisibility()"))
        self.play({**QUEUE, "jobs": [*QUEUE["jobs"],
                                     {"name": HOSTILE[1], "chips": 5, "duration": "1s"}]})
        self.assert_says("#rejections", "1 of 3 jobs could never run",
                         f"{HOSTILE[1]} was rejected: it needs 5 chips")
        self.assert_no_markup_from_names()

    def test_a_replay_accounts_for_its_rows_and_compares_waits(self):
        (self.folder / "jobs.csv").write_text(
            "submit,wait,duration,chips\n0,10,100,4\n20,30,50,4\n30,0,50,0\n", encoding="utf-8")
        (self.folder / "faults.csv").write_text("node,start,duration\nn1,500,5\n", encoding="utf-8")
        self.play(on_ideal("2x2", {"trace": "jobs.csv"}, events=[{"trace": "faults.csv"}]))
        self.assert_says("#logs", "jobs.csv: 3 rows read, 2 used, 1 skipped (no size: 1).",
                         "600 chip-s asked for", "faults.csv: 1 row read, 1 used, 0 skipped.",
                         "4 hosts")
        self.assertEqual([(row[0], row[1], row[-1]) for row in self.page.rows("#logs")],
                         [("recorded", "20 s", "30 s"), ("simulated", "40 s", "1 min 20 s")])
        drawn = (self.folder / "out" / "report.html").read_bytes()
        self.call("report", "out")
        self.assertEqual((self.folder / "out" / "report.html").read_bytes(), drawn)

    def test_no_label_of_time_is_cut(self):
        self.play(on_ideal("2", {"chips": 1, "duration": "270min"}))
        self.assertEqual(self.cut_labels(), [])

    def test_names_stay_text(self):
        self.play({**on_ideal("8", *({"name": name, "user": name, "chips": 1, "duration": "1h"}
                                     for name in HOSTILE)),
                   "name": HOSTILE[0], "note": HOSTILE[1],
                   "events": [event(1, "chip:0", "load", 0.5, name=HOSTILE[1])]})
        self.assertEqual(self.page.value("document.title"), f"{HOSTILE[0]} · podsim")
        self.assert_says("header", *HOSTILE[:2])
        self.slide_to(0.25)
        self.assert_says("#moment", *HOSTILE)
        self.assertEqual([row[0] for row in self.page.rows("#by-user")], HOSTILE)
        self.page.press("#map", "ArrowRight")
        self.assert_says("#tooltip", *HOSTILE[:2])
        self.assert_no_markup_from_names()

    def test_every_bundled_scenario_is_drawn(self):
        for path in sorted((ROOT / "scenarios").glob("*.json")):
            if path.name != "v4-year.json" and "jobs" in json.loads(path.read_text()):
                with self.subTest(path.name):
                    self.call("run", path, "--out", "out", "--set", "expect=null")
                    self.show("out/report.html")
                    self.assertIn(RUNNING, self.page.colours("#gantt"))

    def test_too_large_a_run_says_what_it_left_out_and_keeps_the_map_true(self):
        # Each job has half of a 1 s beat, and the slider's times fall in those halves.
        self.play(on_ideal("2", {"name": "s", "on": [0], "every": "1s", "duration": "0.5s"},
                           until=f"{5 * 2**15}s",
                           events=[{"target": "chip:1", "at": 0, "every": "1s", "for": "0.5s",
                                    "do": "fail"}]))
        self.assertLess((self.folder / "out" / "report.html").stat().st_size, 10**7)
        self.assert_says("#omissions", "150,000 of 163,840 jobs", "of 163,840 faults")
        self.assert_says("#tiles", "Jobs completed163,840")
        self.page.mouse("Moved", "#queue", 0.5, 0.5)
        self.assertRegex(self.page.text("#tooltip"), "^In the last sample, at")
        for share in (1 / 1024, 0.5, 777 / 1024):
            self.slide_to(share)
            self.assert_says("#moment", f"s#{round(share * 5 * 2**15)}", "chip:1 failed")
