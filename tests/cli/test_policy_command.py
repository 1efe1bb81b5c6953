"""A queue policy that is a program."""

import json
import re
import signal
import subprocess

from fleet import FleetTest, chips_in, event, job, on_ideal
from own_code import EXAMPLES
from program import GIB, PODSIM, ROOT

# Saves its input, and answers with the lines of a script. When those run out, it is done.
SCRIPTED = """
exec 3<script 4>received
while IFS= read -r line; do
    printf '%s\\n' "$line" >&4
    IFS= read -r action <&3 || action='{"do": "done"}'
    printf '%s\\n' "$action"
done
"""
HELLO, DONE = {"protocol": 1}, {"do": "done"}
GREET = """read -r line; echo '{"protocol": 1}'; """
TWO = on_ideal("4", job("a", 10, slice="2"), job("b", 10, slice="2"))


def do(verb, number, **rest):
    return {"do": verb, "job": number, **rest}


class CommandTest(FleetTest):
    def scripted(self, *actions):
        self.save("scripted.sh", SCRIPTED)
        self.save("script", "".join(json.dumps(action) + "\n" for action in (HELLO, *actions)))
        return "--policy-command", "sh scripted.sh"

    def received(self):
        return [json.loads(line) for line in (self.folder / "received").read_text().splitlines()]

    def failure(self, *flags, scenario=None, status=4):
        done = self.call("run", self.save("s.json", scenario or TWO), *flags, status=status)
        self.assertEqual(done.stdout, "")
        return done.stderr.splitlines()[-1]


class Protocol(CommandTest):
    def test_what_a_policy_receives(self):
        options = {"Any_Key": [1, 0.1, None, 'a "b"\n'], "note": {"é": True}}
        first = job('a "1"', 10, slice="1x2", user="ann", priority=2)
        scenario = on_ideal("2x2", first, scheduler={"options": options}, seed=5,
                            events=[event(4, "chip:0", "fail", lasts=1)])
        self.play(scenario, *self.scripted(do("try", 0), DONE, DONE, do("try", 0)))
        hello, *rest = self.received()
        self.assertEqual(hello, {
            "type": "hello", "protocol": 1, "seed": 5, "preemption": False, "backfill_depth": 5000,
            "options": options, "fair_sharing": False, "teams": [],
            "pools": [{"name": "ideal", "device": "ideal", "price_usd": 1, "on_demand": False,
                       "flavor": None}],
            "pods": [{"first_chip": 0, "size": 4, "kind": 0, "pool": 0, "fabric": "mesh",
                      "shape": [2, 2], "memory_bytes": 16 * GIB, "host": [1, 1],
                      "wrap": [False, False]}]})
        started = {"type": "started", "job": 0, "time_s": 0, "estimate_s": 10, "chips": [0, 1]}
        self.assertEqual(rest[:3], [
            {"type": "decide", "time_s": 0, "free_chips": 4, "changes": [
                {"type": "submitted", "job": 0, "time_s": 0, "name": 'a "1"', "user": "ann",
                 "priority": 2, "request": 0, "size": 2, "need": "slice", "shape": [1, 2],
                 "slices": 1, "twisted": False, "barred_kinds": [], "pools": [0],
                 "estimate_s": 10}]},
            {"type": "answer", "started": True, "free_chips": 2, "changes": [started]},
            {"type": "decide", "time_s": 4, "repairs_s": [5], "free_chips": 3, "changes": [
                {"type": "requeued", "job": 0, "time_s": 4, "estimate_s": 10},
                {"type": "down", "chips": [0]}]}])

    def test_lines_grow_with_neither_the_queue_nor_the_fleet(self):
        stream = {"slice": "2", "duration": "1h", "every": "1s", "count": 500}
        self.ask("run", self.save("s.json", on_ideal("32x32x32", stream)), *self.scripted())
        lines = (self.folder / "received").read_text().splitlines()
        self.assertEqual(len(lines), 1 + 500)
        self.assertLess(max(map(len, lines)), 500)

    def test_a_byte_order_mark_blank_lines_and_carriage_returns_do_no_harm(self):
        lines = r"""printf '\357\273\277{"protocol": 1}\r\n\r\n'; read -r line; read -r line; """
        rest = r"""printf '\n {"do": "done"}\r\n'; cat >/dev/null"""
        run = self.play(TWO, "--policy-command", lines + rest)
        self.assertEqual(run.summary["jobs"]["unfinished"], 2)

    def test_it_can_choose_chips_in_any_order(self):
        scenario = on_ideal("3x3", job("a", 10, slice="2x3"), job("b", 10, chips=2))
        run = self.play(scenario, *self.scripted(do("start", 0, chips=[1, 2, 4, 5, 7, 8]),
                                                 do("start", 1, chips=[6, 0])))
        self.assertEqual(self.received()[2]["changes"][0]["chips"], [1, 4, 7, 2, 5, 8])
        self.assertEqual(chips_in(run.jobs["b"]["allocated_resources"]), {0, 6})
        starts = [entry["reason"] for entry in run.log if "chips" in entry and "job" in entry]
        self.assertEqual(starts, ["command: its turn; chips by command"] * 2)

    def test_it_can_wait_explain_and_preempt(self):
        scenario = on_ideal("1", job("a", 10, chips=1), job("b", 10, chips=1),
                            scheduler={"preemption": True})
        run = self.play(scenario, *self.scripted(
            do("explain", 0, why="policy"), {**DONE, "wake_s": 3}, do("try", 0),
            {**DONE, "wake_s": 5}, do("evict", 0, **{"for": 1}), do("try", 1), DONE, do("try", 0)))
        self.assert_starts(run, a=3, b=5)
        self.assert_finishes(run, b=15, a=25)
        self.assert_accounts(run, evicted=2)
        self.assertIn("policy: the queue policy holds it back",
                      [entry.get("reason") for entry in run.log])

    def test_it_can_evict_a_job_that_it_has_just_started(self):
        scenario = on_ideal("1", job("low", 10, chips=1), job("high", 5, chips=1, priority=1),
                            scheduler={"preemption": True})
        run = self.play(scenario, *self.scripted(do("try", 0), do("try", 1), DONE, do("try", 0)))
        self.assert_finishes(run, high=5, low=15)

    def test_it_can_ask_what_if(self):
        scenario = on_ideal("4", job("a", 10, chips=3), job("wide", 10, chips=4),
                            job("short", 5, chips=1), job("long", 50, chips=1))
        questions = (({}, False), ({"at_s": 9}, False), ({"at_s": 10}, True),
                     ({"without": [0]}, True), ({"without": [0], "at_s": 10}, True),
                     ({"at_s": 10, "beside": [2]}, True), ({"at_s": 10, "beside": [3]}, False),
                     ({"at_s": 99, "beside": [2, 3]}, False))
        actions = [do("fits", 1, **what_if) for what_if, _ in questions]
        self.play(scenario, *self.scripted(do("try", 0), *actions))
        self.assertEqual([it["fits"] for it in self.received() if "fits" in it],
                         [answer for _, answer in questions])

    def test_it_can_ask_whether_its_own_choice_of_chips_would_do(self):
        scenario = on_ideal("6", job("a", 10, on=[5]), job("b", 10, slice="2"),
                            events=[event(0, "link:1+x", "fail")])
        questions = (({"chips": [1, 0]}, [0, 1]), ({"chips": [1, 2]}, []), ({"chips": [2, 4]}, []),
                     ({"chips": [3, 3]}, []), ({"chips": [4, 5]}, []),
                     ({"chips": [4, 5], "at_s": 10}, [4, 5]))
        self.play(scenario, *self.scripted(do("try", 0),
                                           *(do("place", 1, **asked) for asked, _ in questions)))
        self.assertEqual([(it["fits"], sorted(it["chips"]))
                          for it in self.received() if "fits" in it],
                         [(bool(chips), chips) for _, chips in questions])

    def test_the_example_passes_over_what_a_later_release_may_add(self):
        extra = '"later": 1, "changes": [{"type": "saved", "job": 0, "priority": null},'
        self.save("later.sed", f's/"changes": \\[/{extra}/; s/,]/]/')
        command = f"sed -u -f later.sed | python3 '{EXAMPLES}/backfill.py'"
        scenario = on_ideal("4", job("a", 100, chips=3), job("wide", 10, chips=4),
                            job("long", 500, chips=1), job("short", 10, chips=1))
        self.assert_starts(self.play(scenario, "--policy-command", command),
                           short=0, wide=100, long=110)

    def test_the_manual_has_every_key_that_it_receives(self):
        needs = ({"slice": "2"}, {"memory": "1GiB"}, {"on": [3]})
        scenario = on_ideal("4", *(job(None, 10, **need) for need in needs))
        self.play(scenario, *self.scripted(do("try", 0), do("place", 1),
                                           {"do": "inspect", "chips": [0]}))
        page = (ROOT / "docs" / "protocol.md").read_text(encoding="utf-8")
        keys = set(re.findall(r'"(\w+)":', (self.folder / "received").read_text()))
        self.assertGreater(len(keys), 30)
        self.assertEqual({key for key in keys if f"`{key}`" not in page}, set())

    def test_it_can_ask_about_pods_and_chips(self):
        scenario = on_ideal("4", job("a", 10, slice="2"),
                            events=[event(0, "chip:4", "health", 0.3)])
        scenario["pod"]["count"] = 2
        self.play(scenario, *self.scripted(do("place", 0, pod=1), {"do": "inspect", "chips": [4]}))
        placed, inspected = self.received()[2:4]
        self.assertEqual(placed["chips"], [5, 6])
        self.assertEqual(inspected["states"], [
            {"free": False, "status": "available", "health": 0.3, "load": 0, "power_w": 0}])


class Choosing(CommandTest):
    def test_the_flag_overrides_the_file_and_set_overrides_the_flag(self):
        scenario = {**TWO, "scheduler": {"queue": "easy"}}
        self.assertEqual(self.play(scenario, *self.scripted()).summary["jobs"]["unfinished"], 2)
        self.assert_refused("run", "out/scenario.json", saying="give it with --policy-command")
        done = self.call("run", "scenario.json", "--set", "scheduler.queue=fifo",
                         "--policy-command", "touch ran")
        self.assertIn("--policy-command has no effect", done.stderr)
        self.call("validate", "scenario.json", "--policy-command", "touch ran")
        self.assertFalse((self.folder / "ran").exists())

    def test_each_side_of_a_comparison_has_its_own_policy(self):
        path = self.save("s.json", TWO)
        working = f"python3 '{EXAMPLES}/backfill.py'"
        for other in (["--with", "scheduler.queue=easy"], ["--with-policy-command", working]):
            done = self.call("compare", path, *self.scripted(), *other, "--replications", 1,
                             "--json")
            completed = json.loads(done.stdout)["metrics"]["jobs.completed"]
            self.assertEqual((completed["a"], completed["b"]), (0, 2))
            self.assertNotIn("has no effect", done.stderr)

    def test_bad_flags_and_refusals_are_bad_input(self):
        for flags, saying in (
                (["--policy-command", " "], "must not be empty"),
                (["--policy-command", "true", "--policy-timeout", "5"], "has no unit"),
                (["--policy-command", "true", "--policy-timeout", "0s"], "must be above zero"),
                (["--policy-command", """echo '{"protocol": 2, "new": 1}'"""], "a newer podsim"),
                (["--policy-command", """echo '{"error": "no options"}'"""], "run: no options")):
            self.assertIn(saying, self.failure(*flags, status=2))


class Failures(CommandTest):
    def test_illegal_actions(self):
        first = do("start", 0, chips=[0, 1])
        for actions, saying in (
                ([first, do("start", 1, chips=[1, 2])], "cannot start job b: chip 1 is taken"),
                ([do("start", 0, chips=[0, 2])], "the chips are not a box"),
                ([do("start", 0, chips=[0, 1, 2])], "3 chips are given, and 2 are needed"),
                ([do("start", 0, chips=[0, 0])], "chip 0 is given twice"),
                ([do("start", 0, chips=[3, 4])], "chips[1]"),
                ([do("start", 0)], "chips"),
                ([do("try", 2)], "there is no job 2"),
                ([do("try", -1)], "there is no job -1"),
                ([first, DONE, do("try", 0)], "job 0 has finished"),
                ([first, do("try", 0)], "it is already running"),
                ([first, do("evict", 0, **{"for": 1})], "needs preemption"),
                ([first, do("fits", 1, without=[0, 0])], "names a job twice"),
                ([do("fits", 1, without=[0])], "is not running"),
                ([do("strat", 0)], 'did you mean "start"'),
                ([do("try", 0, chips=[0, 1])], "unknown key"),
                ([{**DONE, "wake_s": 0}], "not later than now"),
                ([{**DONE, "wake_s": float("inf")}], "invalid token near 'Infinity'"),
                ([[DONE]], "not one JSON object")):
            with self.subTest(saying):
                line = self.failure(*self.scripted(*actions))
                self.assertIn("queue policy command", line)
                self.assertIn(saying, line)
        down = {**TWO, "events": [event(0, "chip:1", "fail")]}
        self.assertIn("chip 1 is down", self.failure(*self.scripted(first), scenario=down))

    def test_crashes_and_garbage(self):
        done = """echo '{"do": "done"}'"""
        for command, saying in (
                ("./absent", "status 127 before the run was over; the shell did not find it"),
                ("exit 0", "exited with status 0 before the run was over"),
                (GREET + "read -r line; kill -SEGV $$", "was ended by a signal (Segmentation"),
                (GREET + "sleep 100 & exit 3", "exited with status 3"),
                (f"{GREET}read -r line; {done}; cat >/dev/null; exit 1", "at the end of its input"),
                ("yes", "not one JSON object: y"),
                (r"printf '\033[2J\377\000\n'", "not one JSON object: ?[2J?"),
                ("cat /dev/zero", "without ending a line"),
                ("cat", "unknown key"),
                ("""printf '{"protocol": 1}\\n{"do": "done"}\\n'; cat""", "wrote out of turn")):
            with self.subTest(command):
                line = self.failure("--policy-command", command)
                self.assertIn(f"queue policy command: {command[:6]}", line)
                self.assertIn(saying, line)

    def test_hangs(self):
        asking = """while read -r line; do echo '{"do": "fits", "job": 0}'; done"""
        for command, saying in (
                ("sleep 100", "did not decide within 300 ms"),
                ("yes ''", "did not decide within"),
                (GREET + asking, "did not decide within"),
                ("exec >&-; sleep 100", "closed its standard output"),
                (GREET + """read -r line; echo '{"do": "done"}'; sleep 100""", "did not exit")):
            with self.subTest(command):
                self.assertIn(saying, self.failure("--policy-command", command, "--policy-timeout",
                                                   "300ms"))

    def test_one_that_never_reads_cannot_block_podsim(self):
        many = on_ideal("4", {"chips": 1, "duration": "1s", "every": "0s", "count": 2000})
        line = self.failure("--policy-command", GREET + "sleep 100", "--policy-timeout", "300ms",
                            scenario=many)
        self.assertIn("did not read its input", line)

    def test_earlier_results_stay_whole(self):
        self.play(TWO)
        before = {file: file.read_bytes() for file in (self.folder / "out").iterdir()}
        self.failure(*self.scripted(do("try", 0), do("try", 7)), "--out", "out")
        self.assertEqual({file: file.read_bytes() for file in (self.folder / "out").iterdir()},
                         before)

    def test_no_process_is_left_however_podsim_ends(self):
        """The command's processes share podsim's standard error, which ends with the last."""
        command = "trap '' TERM INT HUP; sleep 1000 & echo ready >&2; "
        path = self.save("s.json", TWO)
        for ending, rest, status in ((None, "echo garbage; wait", 4),
                                     (None, self.scripted()[1], 0),
                                     (signal.SIGTERM, "wait", -signal.SIGTERM),
                                     (signal.SIGKILL, "wait", -signal.SIGKILL)):
            with self.subTest(rest=rest, ending=ending), subprocess.Popen(
                    [PODSIM, "run", path, "--policy-command", command + rest], cwd=self.folder,
                    stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process:
                self.assertEqual(process.stderr.readline(), b"ready\n")
                if ending:
                    process.send_signal(ending)
                process.communicate(timeout=60)
                self.assertEqual(process.returncode, status)
