"""Bad input exits 2, and the message gives the file, the place and the cause."""

import json
import re

from program import MIB, ROOT, ProgramTest
from scenarios import JOB, ideal

FAULT = {"at": "1s", "target": "chip:0", "do": "fail"}
REDUCE = {"collective": "all_reduce", "bytes": "1MiB"}


def job(**changes):
    return ideal({**JOB, **changes})


def step(*phases, **changes):
    return job(**{"duration": None, "steps": 1, "step": list(phases), **changes})


def event(**changes):
    return ideal(JOB, events=[{**FAULT, **changes}])


def pod(**changes):
    return {"pod": {"device": "ideal", "shape": "4", **changes}, "jobs": [JOB]}


class BadInputTest(ProgramTest):
    def assert_all_refused(self, *cases):
        """Each case is a scenario, a place and a cause. One process validates them all."""
        names = [self.save(f"{i}.json", case[0]).name for i, case in enumerate(cases)]
        verdicts = self.ask("validate", *names, status=2)["scenarios"]
        for name, verdict, (_, place, cause) in zip(names, verdicts, cases):
            with self.subTest(place=place, cause=cause):
                self.assertFalse(verdict["valid"])
                self.assertRegex(verdict["error"], rf"^{name}:(\d+:)?{re.escape(place)}")
                self.assertIn(cause, verdict["error"])

    def test_broken_json_is_named_by_line(self):
        self.assert_all_refused(
            ('{"pod": {\n\n"device": }', "3:", ""),
            ('{"pod": {},\n"pod": {}}', "2:", "pod"),
            ("", "", "empty"),
            ("[]", " must be an object", "not a list"))

    def test_the_top_level_and_the_pod(self):
        self.assert_all_refused(
            ({"jobs": [JOB]}, " pod:", "is required"),
            (ideal(JOB, untill="1h"), " unknown key", 'did you mean "until"?'),
            (ideal(JOB, format=2, novelty=1), " format:", "needs a newer podsim"),
            (ideal(JOB, seed=-1), " seed:", "-1"),
            (pod(device="v5pp"), " pod.device:", 'did you mean "v5p"?'),
            (pod(device="absent.json"), " pod.device:", "No such file"),
            (pod(fabric="ocs"), " pod.fabric:", "whole 4x4x4 cubes"),
            (pod(override={"link_bandwidth": "45gb/s"}), " pod.override.link_bandwidth:", "GB/s"),
            (ideal(JOB, scheduler={"queue": "eazy"}), " scheduler.queue:", '"easy"'),
            (ideal(JOB, scheduler={"sharing": "yes"}), " scheduler.sharing:", "true or false"))

    def test_jobs(self):
        self.assert_all_refused(
            (job(durration="1h"), " jobs[0]:", 'did you mean "duration"?'),
            (job(duration=100), " jobs[0].duration:", "no unit"),
            (job(duration="-1h"), " jobs[0].duration:", "negative"),
            (job(duration=None), " jobs[0]:", "exactly one of: a duration"),
            (job(duration={"uniform": ["2h", "1h"]}), " jobs[0].duration.uniform:", "shorter"),
            (job(duration={"pareto": {"mean": "1h", "shape": 1}}),
             " jobs[0].duration.pareto.shape:", "above 1"),
            (job(memory="1GiB"), " jobs[0]:", "exactly one of memory, chips, slice and on"),
            (job(chips=1.5), " jobs[0].chips:", "whole"),
            (job(chips=None, on=[0, 4]), " jobs[0].on[1]:", "3"),
            (job(chips=None, on=[1, 1]), " jobs[0].on:", "twice"),
            (job(twisted=True), " jobs[0].twisted:", "asks for a slice"),
            (job(device="v4"), " jobs[0].device:", "no pod has"),
            (job(every="1h"), " jobs[0].every:", "for ever"),
            (job(mix=[{"weight": 0}]), " jobs[0].mix:", "weight above zero"),
            (job(checkpoint={"every": "auto"}), " jobs[0].checkpoint.every:", "needs save"),
            (ideal(JOB, JOB), " jobs[1].name:", "another job"),
            (ideal(JOB, None), " jobs[1]:", "is required"))

    def test_steps(self):
        self.assert_all_refused(
            (step({"compute": "1s", **REDUCE}), " jobs[0].step[0]:", "exactly one of"),
            (step({"collective": "all_reduce"}), " jobs[0].step[0].bytes:", "is required"),
            (step({**REDUCE, "algorithm": "rnig"}), " jobs[0].step[0].algorithm:", '"ring"'),
            (step({**REDUCE, "axes": "x"}), " jobs[0].step[0].axes:", "asks for none"),
            (step({**REDUCE, "collective": "broadcast", "root": 2}, chips=2), " jobs[0].step:",
             "root"),
            (step({"overlap": [{"overlap": []}]}), " jobs[0].step[0].overlap[0]:", "another"))

    def test_events(self):
        self.assert_all_refused(
            (event(target="chip:99"), " events[0].target:", "no chip 99"),
            (event(target=["chip:0", "chip:2"]), " events[0].target:", "an event for each"),
            (event(target=None), " events[0]:", "either a target or each"),
            (event(at=None), " events[0]:", "at or every"),
            (event(every=0), " events[0].every:", "above zero"),
            (event(do="explode"), " events[0].do:", "choose from fail"),
            (event(do="health"), " events[0].value:", "is required"),
            (event(do="health", value=60), " events[0].value:", "more than the whole"),
            (event(do="drain", target="link:0+x"), " events[0].do:", "applies to chips"),
            (event(value=1), " events[0].value:", "takes no value"),
            (event(grace="1s"), " events[0].grace:", "only to drain"))

    def test_every_limit(self):
        faults = {"each": "chip", "at": 0, "do": "fail"}
        self.assert_all_refused(
            (pod(shape="100000x100000x100000"), " pod.shape:", "chips"),
            (pod(shape="64x64x65"), " pod.shape:", "262,144"),
            (pod(shape="16x16x16", count=65), " pod.count:", "262,144"),
            (pod(count=4097), " pod.count:", "1 to 4096"),
            ({"pod": [pod()["pod"]] * 65}, " pod:", "the limit is 64"),
            (ideal(JOB, until="1001y"), " until:", "1000 years"),
            (job(count=5000001), " jobs[0].count:", "5,000,000"),
            ({**job(every="1ms"), "until": "1y"}, " jobs[0].every:", "5,000,000"),
            (job(name="n" * 201), " jobs[0].name:", "200 bytes"),
            (job(mix=[{}] * 1001), " jobs[0].mix:", "1,000"),
            (step(steps=10**12 + 1), " jobs[0].steps:", f"to {10**12}"),
            (step(*[{"compute": "1s"}] * 1001), " jobs[0].step:", "1,000"),
            (step({"compute": "1s", "repeat": 10**9 + 1}), " jobs[0].step[0].repeat:",
             f"to {10**9}"),
            (step({"overlap": [REDUCE] * 17}), " jobs[0].step[0].overlap[16]:", "16"),
            (step({**REDUCE, "bytes": "17TiB"}), " jobs[0].step[0].bytes:", "16 TiB"),
            (ideal(JOB, events=[None] * 1000001), " events:", "1,000,000"),
            (ideal(JOB, shape="64x64x64", events=[faults] * 16), " events[15]:", "4,000,000"),
            (event(every="1s", **{"for": "1001s"}), " events[0].every:", "1000 occurrences"),
            ({**event(every="1s"), "until": "1y"}, " events[0].every:", "25,000,000"),
            ('{"note": ' + "[" * 40 + "]" * 40 + "}", "", "32"),
            (" " * (64 * MIB) + "{}", "", "64 MiB"))

    def test_the_limit_on_saves_is_the_manuals(self):
        scenario = job(duration="1y", checkpoint={"every": "1s", "save": 0})
        self.assert_refused("run", self.save("s.json", scenario), saying="the limit is 25,000,000")
        self.assertIn("25,000,000 saves",
                      (ROOT / "docs" / "scenarios.md").read_text(encoding="utf-8"))

    def test_a_bare_number_gets_the_unit_that_its_size_implies(self):
        self.assert_all_refused(
            (pod(override={"peak_flops": 312e12}), " pod.override.peak_flops:", '"312TFLOP/s"'),
            (step({"compute": 4e14}), " jobs[0].step[0].compute:", '"400TFLOP"'),
            (job(checkpoint={"every": "1h", "save": 2e9}), " jobs[0].checkpoint.save:", '"2GB/s"'))

    def test_run_refuses_before_it_writes_anything(self):
        for scenario, saying in ((ideal(), ": jobs: a run needs a job"),
                                 (job(duration=100), ": jobs[0].duration")):
            self.assert_refused("run", self.save("s.json", scenario), "--out", "out", saying=saying)
            self.assertFalse((self.folder / "out").exists())

    def test_a_bad_flag_is_named(self):
        self.save("s.json", job())
        for flag, value in (("--seed", "x"), ("--seed", "-1"), ("--out", ""), ("--set", "until")):
            self.assert_refused("run", "s.json", flag, value, saying=f"podsim: {flag}")
        self.assert_refused("run", "absent.json", saying="absent.json: No such file")

    def test_a_message_holds_no_control_characters(self):
        self.assert_refused("run", self.save("s.json", job(**{"\x1b[2J": 1})), saying='"?[2J"')

    def test_validate_warns_of_a_job_that_no_pod_could_hold(self):
        jobs = [{"name": "wide", "slice": "4x4", "duration": "1h"},
                {"name": "elastic", "slice": "2x2", "slices": 2, "min_slices": 1, "duration": "1h"}]
        scenario = {"pod": {"device": "ideal", "shape": "2x2"}, "jobs": jobs}
        warning, = self.ask("validate", self.save("s.json", scenario))["scenarios"][0]["warnings"]
        self.assertRegex(warning, "s.json: job wide will be rejected: .* does not fit in a pod")

    def test_validate_reports_every_file(self):
        self.save("bad.json", job(chips=0))
        self.save("good.json", ideal(JOB, scheduler={"placement": "best_fit"}))
        self.call("validate", "good.json", "--out", "v.json")
        done = self.call("validate", "bad.json", "good.json", "--out", "v.json", status=2)
        self.assertIn("good.json is valid: 4 chips, 1 job", done.stdout)
        self.assertRegex(done.stderr, r"bad.json:\d+: jobs\[0\].chips")
        self.assertIn("warning: good.json: scheduler.placement: has no effect", done.stderr)
        saved = json.loads((self.folder / "v.json").read_text())
        self.assertEqual([verdict["valid"] for verdict in saved["scenarios"]], [False, True])
        self.assertTrue(self.ask("validate", "good.json")["valid"])


LINES = """{
  "pod": {"device": "ideal", "shape": "4"},
  "defaults": {"slice": "2", "note": "} ] \\" {",
               "checkpoint": {"save": "1s"}},
  "jobs": [
    {"duration": "1h", "mix": [{"user": "a"},
                               {"user": "b"}]},
    {"name": "llm",
     "checkpoint": {"every": "1h"},
     "steps": 5,
     "step": [
       {"collective": "all_reduce", "bytes": "1MiB"}]}
  ]
}"""


class LineTest(ProgramTest):
    def assert_points(self, old, new, place, *flags):
        self.assertIn(old, LINES)
        self.assert_refused("validate", self.save("s.json", LINES.replace(old, new)), *flags,
                            saying=f"s.json{place}")

    def test_a_key_or_a_value_has_its_own_line(self):
        self.assert_points('"steps"', '"stepz"', ':10: jobs[1]: unknown key "stepz"; did you')
        self.assert_points('"steps": 5', '"Steps":\n-5', ":10: jobs[1].Steps:")
        self.assert_points('"b"', "true", ":7: jobs[0].mix[1].user:")
        self.assert_points('"every": "1h"', '"every": 1', ":9: jobs[1].checkpoint.every:")

    def test_what_is_missing_has_the_line_of_its_object(self):
        self.assert_points(', "bytes": "1MiB"', "", ":12: jobs[1].step[0].bytes: is required")
        self.assert_points('"steps": 5,', "", ":8: jobs[1].steps: is required")

    def test_an_inherited_value_has_the_line_that_it_came_from(self):
        self.assert_points('"slice": "2"', '"slice": "2x"', ":3: jobs[0].mix[0].slice:")
        self.assert_points('"1s"', '"1GB/s"', ":4: jobs[0].mix[0].checkpoint.save:")
        self.assert_points('"duration"', '"slices": 0, "duration"', ":6: jobs[0].mix[0].slices:")

    def test_a_value_that_was_set_has_no_line(self):
        for setting, place in (("jobs.llm.steps=-1", ": jobs[1].steps:"),
                               ("jobs.llm.stepz=5", ": jobs[1]: unknown key"),
                               ("defaults.slice=2x", ": jobs[0].mix[0].slice:"),
                               ('jobs=[{}]', ": jobs[0]: a job's work")):
            self.assert_points("", "", place, "--set", setting)
        self.assert_points("5,", "-5,", ":10: jobs[1].steps:", "--set", "jobs.llm.priority=1")

    def test_a_models_file_has_lines_of_its_own(self):
        self.save("own.json", '{"base": "v4",\r\n\r\n"hbm": 5}'.encode("utf-16"))
        self.assert_points('"ideal"', '"own.json"',
                           f":2: pod.device: {self.folder}/own.json:3: hbm:")

    def test_a_long_list_does_not_hide_what_follows(self):
        jobs = ",\n".join([json.dumps({**JOB, "name": None, "note": "x" * 1000})] * 2000)
        self.save("s.json", '{"pod": {"device": "v4"}, "jobs": [%s],\n"until": 1}' % jobs)
        self.assert_refused("validate", "s.json", saying="s.json:2001: until:")
