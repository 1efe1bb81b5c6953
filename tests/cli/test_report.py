"""`podsim report`, which draws a page again from stored files."""

import json
import os
import re
import shutil

from program import ROOT, ProgramTest
from scenarios import JOB, ideal
from studies import UNIFORM

BUSY = ideal(
    {"name": "é\x1b[1m\ufeff\u0085<", "user": "=u", "every": {"exponential": "10min"},
     "duration": {"exponential": "1h"}, "checkpoint": {"every": "10min"},
     "mix": [{"slice": "2x2"}, {"chips": 5, "priority": 1}, {"chips": 99, "priority": -1}]},
    shape="4x4", until="2d", seed=2**63 - 1, note="a note",
    scheduler={"queue": "easy", "preemption": True, "detect": "5min", "move_below": 0.7},
    expect={"utilization": {"min": 0}},
    events=[{"each": each, "every": {"exponential": "2d"}, "do": do, **rest} for each, do, rest in (
        ("chip", "fail", {"for": "1h"}), ("chip", "health", {"value": 0.6}), ("chip", "repair", {}),
        ("chip", "drain", {"for": "1h", "grace": "1min"}), ("chip", "power", {"value": "9W"}),
        ("chip", "status", {"value": "busy"}), ("link", "traffic", {"value": "1GB/s", "for": "1h"}),
        ("link", "degrade", {"value": 0, "for": "1h"}), ("pod", "repair", {}))])


class ReportTest(ProgramTest):
    def store(self, scenario, command="run", *words):
        self.call(command, self.save("in/s.json", scenario), *words, "--out", "out")
        return (self.folder / "out" / "report.html").read_bytes()

    def assert_drawn_again(self, page):
        """From a folder that has moved, with all else gone."""
        shutil.rmtree(self.folder / "in", ignore_errors=True)
        shutil.rmtree(self.folder / "moved", ignore_errors=True)
        (self.folder / "out").rename(self.folder / "moved")
        (self.folder / "moved" / "report.html").unlink()
        self.assertEqual(self.ask("report", "moved/")["report"], "moved/report.html")
        self.assertTrue((self.folder / "moved" / "report.html").read_bytes() == page)

    def assert_damage_refused(self, name, damage, saying):
        path = self.folder / "out" / name
        before = {it.name: it.read_bytes() for it in path.parent.iterdir() if it.is_file()}
        path.unlink()
        if damage:
            path.write_text(damage(before[name].decode()), encoding="utf-8")
        with self.subTest(saying):
            self.assert_refused("report", "out", saying=saying)
        path.write_bytes(before[name])
        self.assertTrue(
            {it.name: it.read_bytes() for it in path.parent.iterdir() if it.is_file()} == before)

    def test_a_run_with_every_kind_of_event_is_drawn_again(self):
        self.assert_drawn_again(self.store(BUSY))

    def test_a_damaged_series_is_named(self):
        self.store(ideal(JOB))
        for damage, saying in ((lambda it: it[:200], "series.json"),
                               (lambda it: it.replace('"end_s": ', '"end_s": 1'), "another run"),
                               (lambda it: it.replace('"values"', '"v"'), "series[0]: needs")):
            self.assert_damage_refused("series.json", damage, saying)

    def test_traces_and_model_files_are_not_needed(self):
        for name in ("jobs.swf", "faults.csv"):
            self.save(f"in/{name}", (ROOT / "tests/fuzz/seeds/trace" / name).read_bytes())
        self.save("in/chip.json", {"base": "v5e", "flops": "50TFLOP/s"})
        self.assert_drawn_again(self.store({
            "pod": {"device": "chip.json", "shape": "8x8"}, "jobs": [{"trace": "jobs.swf"}],
            "events": [{"trace": "faults.csv"}]}))

    def test_jobs_of_one_name_stay_apart(self):
        twin = {**JOB, "name": "b", "count": 2, "mix": [{"name": "a"}]}
        self.assert_drawn_again(self.store(ideal({**JOB, "count": 2}, twin)))

    def test_studies_are_drawn_again(self):
        scenario = {**UNIFORM, "expect": {"end_s": {"max": "1h", "chance": 0.2}}}
        for words in (["sweep", "--vary", "pod.count=1,2"], ["plan", "--vary", "until=1h,null"],
                      ["compare", "--with", "jobs.u.startup=1s"]):
            with self.subTest(words):
                self.assert_drawn_again(self.store(scenario, *words, "--replications", 3))

    def test_the_page_asks_for_no_other_file(self):
        page = self.store(BUSY).decode()
        self.assertIn("Permission is hereby granted", page)
        page = re.sub(r"(?s)(<script>/\*|/\*!).*?\*/", "", page)  # the notices of Chart.js
        self.assertNotRegex(page, r"https?:|\b(src|href)=|url\(|\bimport\b")
        self.assertIn("default-src 'none'", page)

    def test_damaged_files_are_refused_and_the_old_page_is_kept(self):
        self.store(BUSY)

        def swap(old, new):
            return lambda text: text.replace(old, new, 1)

        def half_its_lines(text):
            return text[:text.index("\n", len(text) // 2) + 1]

        for name, damage, saying in (
                ("summary.json", None, "neither summary.json nor study.json"),
                ("summary.json", swap('"format": 1', '"format": 2'), "format: 2 needs a newer"),
                ("summary.json", half_its_lines, "out/summary.json:"),
                ("summary.json", swap('"end_s"', '"end"'), "end_s: must be"),
                ("summary.json", lambda text: "[]", "holds no JSON object"),
                ("scenario.json", None, "out/scenario.json"),
                ("scenario.json", swap('"format": 1', '"format": 9'), "format: 9 needs a newer"),
                ("scenario.json", swap("4x4", "4x5"), "has 20 chips, and summary.json 16"),
                ("scenario.json", swap('"jobs": [', '"jobs": ' + "[" * 99), "nested too deep"),
                ("events.jsonl", None, "out/events.jsonl: No such file"),
                ("events.jsonl", half_its_lines, "damaged, or from another run"),
                ("events.jsonl", lambda text: text[:-9], "out/events.jsonl:"),
                ("events.jsonl", swap('"submit"', '"finish"'), "jsonl:1: \"finish\" cannot come"),
                ("events.jsonl", swap('"chips":"', '"chips":"16 '), "not chips of this fleet"),
                ("events.jsonl", swap('"target":"chip:', '"target":"chip:99'), "there is no chip"),
                ("events.jsonl", swap('"occurrence":', '"occurrence":9'), "a line is missing"),
                ("timeline.csv", half_its_lines, "stops before the run's end"),
                ("timeline.csv", swap("\n0,", "\nx,"), "timeline.csv:2: time_s")):
            self.assert_damage_refused(name, damage, saying)
        self.assert_refused("report", "nowhere", saying="nowhere: No such file")
        self.assert_refused("report", "in/s.json", saying="is not a folder")

    def test_a_damaged_study_is_refused(self):
        self.store(UNIFORM, "sweep", "--vary", "pod.count=1,2", "--replications", 1)
        for change, saying in (({"format": 2}, "needs a newer"), ({"kind": "swoop"}, "swoop"),
                               ({"points": []}, "points: are 0"), ({"varied": [1]}, "varied[0]"),
                               ({"points": [{}, {}]}, "points[0].metrics")):
            self.assert_damage_refused(
                "study.json", lambda text: json.dumps({**json.loads(text), **change}), saying)

    def test_of_a_run_and_a_study_in_one_folder_the_newer_is_drawn(self):
        self.store(UNIFORM, "sweep", "--replications", 1)
        self.store(UNIFORM)
        for older, kind in (("study.json", "run"), ("summary.json", "study")):
            os.utime(self.folder / "out" / older, (0, 1 + (kind == "run")))
            self.assertEqual(self.ask("report", "out")["kind"], kind)
