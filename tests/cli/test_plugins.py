"""Plug-ins that are right: the examples, and how one is loaded and chosen."""

import json
import re
import shlex
import subprocess

from fleet import BOTH_WAYS, FleetTest, chips_in, event, job, on_ideal
from own_code import EXAMPLES, build, plugin
from program import HOP, LINK, MIB, ROOT

HEADER = '#include "podsim/plugin.h"\n'
SCHEDULE = "static bool run(struct podsim_scheduler *s, struct podsim_error *e) { return 1; }\n"
RELAY = {"collective": "all_reduce", "bytes": "1MiB", "algorithm": "relay"}
TWINS = HEADER + """#include <stdio.h>
static struct podsim_algorithm twins[8];
__attribute__((constructor)) static void copy(void)
{
    static char names[8][40];
    for (int i = 0; i < 8; i++) {
        twins[i] = *podsim_algorithm_at(i);
        sprintf(names[i], "my_%s", twins[i].name);
        twins[i].name = names[i];
    }
}
const struct podsim_plugin podsim_plugin = {1, .algorithms = twins, .algorithm_count = 8};
"""
TURNS = HEADER + """static void build(const struct podsim_task *task, struct podsim_plan *plan)
{
    const struct podsim_range all = {PODSIM_OUTPUT, 0, task->call->count};
    int sent = PODSIM_AT_ONCE, got[] = {PODSIM_AT_ONCE, PODSIM_AT_ONCE};
    for (int i = 0, p = task->ranks; i < 2 * p; i++) {
        const struct podsim_tag tag = {i % 2, i / 2};
        int ready = podsim_plan_join(plan, sent, got[i % 2]);
        sent = podsim_plan_send(plan, ready, (task->rank + 1) % p, tag, all);
        got[i % 2] = podsim_plan_receive(plan, got[i % 2], (task->rank + p - 1) % p, tag, all);
    }
}
static const struct podsim_algorithm turns = {
    "turns", "two lanes take turns on each link", 1U << PODSIM_PERMUTE, .build = build};
const struct podsim_plugin podsim_plugin = {1, .algorithms = &turns, .algorithm_count = 1};
"""


def policy_source(members='.name = "mine", .schedule = run', version="PODSIM_PLUGIN_VERSION",
                  lists=".policies = &mine, .policy_count = 1"):
    return (f"{HEADER}{SCHEDULE}static const struct podsim_policy mine = {{{members}}};\n"
            f"const struct podsim_plugin podsim_plugin = {{.version = {version}, {lists}}};\n")


class Examples(FleetTest):
    def test_a_strategy_chooses_for_select_and_for_a_run(self):
        scenario = on_ideal("4", job("a", 10, chips=2), scheduler={"selection": "healthiest"},
                            events=[event(0, "chip:0", "health", 0.6),
                                    event(0, "chip:2", "health", 0.8)])
        run = self.play(scenario, *plugin("healthiest"))
        self.assertEqual(chips_in(run.jobs["a"]["allocated_resources"]), {1, 3})
        self.assert_finishes(run, a=10)
        choice = self.ask("select", "scenario.json", "--memory", "48GiB", "--explain",
                          *plugin("healthiest"))
        self.assertEqual(choice["chips"], [1, 3, 2])
        self.assertEqual(choice["candidates"][3]["verdict"], "passed_over")

    def test_a_placement_puts_small_slices_at_the_far_end(self):
        scenario = on_ideal("4x4", job("small", 10, slice="1x2"), job("large", 10, slice="2x4"),
                            scheduler={"placement": "two_ends"})
        run = self.play(scenario, *plugin("two_ends"))
        self.assertEqual(run.jobs["small"]["allocated_resources"], "14-15")
        self.assertEqual(run.jobs["large"]["allocated_resources"], "0-7")

    def test_a_placement_can_take_whole_cubes(self):
        scenario = {"pod": {"device": "v4", "shape": "8x8x16"},
                    "scheduler": {"placement": "two_ends"}, "jobs": [job("a", 10, slice="4x4x8")]}
        run = self.play(scenario, *plugin("two_ends"))
        last_two = {(x * 8 + y) * 16 + z for x in range(4, 8) for y in range(4, 8)
                    for z in range(8, 16)}
        self.assertEqual(chips_in(run.jobs["a"]["allocated_resources"]), last_two)

    def test_backfill_by_the_public_interface_starts_jobs_when_easy_does(self):
        mix = [{"chips": chips, "estimate": "90s"} for chips in (1, 2, 3, 5, 11, 16)]
        stream = {"name": "s", "count": 300, "every": {"exponential": "25s"},
                  "duration": {"uniform": ["1s", "120s"]}, "mix": mix}
        scenario = on_ideal("4x4", stream)

        def starts(*flags):
            jobs = self.play(scenario, *flags).jobs
            return {name: row["starting_time"] for name, row in jobs.items()}

        easy = starts("--set", "scheduler.queue=easy")
        self.assertNotEqual(starts(), easy)
        self.assertEqual(starts("--set", "scheduler.queue=backfill", *plugin("backfill")), easy)
        self.assertEqual(starts("--policy-command", f"python3 '{EXAMPLES}/backfill.py'"), easy)

    def test_a_policy_preempts_equals_when_it_is_woken(self):
        saving = {"chips": 1, "checkpoint": {"every": "10s"}}
        scenario = on_ideal("1", job("a", 150, **saving), job("b", 150, **saving), scheduler={
            "queue": "take_turns", "preemption": True, "options": {"turn_s": 100}})
        run = self.play(scenario, *plugin("take_turns"))
        self.assert_starts(run, a=0, b=100)
        self.assert_finishes(run, a=250, b=300)
        self.assertEqual(run.summary["jobs"]["preemptions"], 2)
        self.assertEqual(self.call("run", "scenario.json", *plugin("take_turns")).stderr, "")
        self.assert_refused("run", "scenario.json", "--set", "scheduler.options.turn_s=0",
                            *plugin("take_turns"), saying="take_turns: options.turn_s must be")

    def relay(self, shape, *flags):
        return self.ask("collective", "all_reduce", "--slice", shape, "--bytes", "1MiB",
                        *plugin("relay"), *flags)["results"]

    def test_a_collective_takes_its_closed_form_time(self):
        for shape, ranks in (("5", 5), ("4x4", 16), ("4x4x4", 64)):
            for flags in BOTH_WAYS:
                result, = self.relay(shape, "--algorithm", "relay", *flags)
                self.assert_near(result["time_s"], (ranks - 1) * (HOP + MIB / LINK))

    def test_a_collective_gives_the_same_bytes_on_every_back_end(self):
        ring, = self.relay("2x3", "--algorithm", "ring", "--verify")
        for backend in ("sim", "threads", "tcp"):
            result, = self.relay("2x3", "--algorithm", "relay", "--verify", "--backend", backend)
            self.assertEqual((result["verified"], result["digest"]), (True, ring["digest"]))

    def test_the_built_in_collectives_pass_the_audit_and_take_the_same_times_as_plug_ins(self):
        twins = build(self.save("twins.c", TWINS), self.folder / "twins.so")
        for words in ("all_reduce --slice 3x4", "all_gather --slice 4x3 --fabric mesh --axes y",
                      "all_to_all --slice v4-256 --twisted", "all_reduce --slice 20 --device h100",
                      "reduce_scatter --slice 4x4 --slices 3", "broadcast --slice 7"):
            results = self.ask("collective", *words.split(), "--bytes", "101kB", "--plugin", twins,
                               "--algorithm", "all")["results"]
            half = len(results) // 2
            self.assertEqual([(f"my_{it['algorithm']}", it["time_s"]) for it in results[:half]],
                             [(it["algorithm"], it["time_s"]) for it in results[half:]])

    def test_lanes_that_take_turns_hide_each_others_latency_where_rounds_are_grouped(self):
        """Each message takes as long as a hop, so the links are never idle."""
        turns = build(self.save("turns.c", TURNS), self.folder / "turns.so")
        result, = self.ask("collective", "permute", "--slice", 1100, "--bytes",
                           f"{round(HOP * LINK)}B", "--plugin", turns, "--algorithm",
                           "turns")["results"]
        self.assertEqual(result["method"], "link_load")
        self.assert_near(result["time_s"], 2 * 1100 * HOP, 0.02)

    def test_the_commands_in_the_manual_run(self):
        for name in ("src", "examples", "scenarios"):
            (self.folder / name).symlink_to(ROOT / name)
        page = (ROOT / "docs" / "plugins.md").read_text(encoding="utf-8")
        lines = "".join(re.findall(r"```sh\n(.*?)```", page, flags=re.S)).splitlines()
        self.assertGreater(len(lines), 4)
        for program, *words in map(shlex.split, lines):
            if program == "podsim":
                self.assertEqual(self.call(*words).stderr, "")
            else:
                subprocess.run([program, *words], cwd=self.folder, check=True)

    def test_all_includes_a_collective_and_auto_does_not(self):
        self.assertIn("relay", [it["algorithm"] for it in self.relay("4", "--algorithm", "all")])
        done = self.call("collective", "all_reduce", "--slice", "4", "--bytes", "4B",
                         *plugin("relay"))
        self.assertNotIn("relay", done.stdout)
        self.assertIn("has no effect: choose it with --algorithm relay", done.stderr)

    def test_a_step_can_name_a_collective(self):
        step = [{**RELAY, "axes": "x"}]
        scenario = on_ideal("4x3", {"name": "a", "slice": "4x3", "steps": 10, "step": step},
                            fabric="torus")
        for flags in BOTH_WAYS:
            run = self.play(scenario, *plugin("relay"), *flags)
            self.assert_finishes(run, a=10 * 3 * (HOP + MIB / LINK))
        done = self.call("step", "scenario.json", *plugin("relay"), "--policy-command", "false")
        self.assertEqual(done.stderr,
                         "podsim: warning: --policy-command has no effect on this command\n")

    def test_the_examples_run_together_on_a_scenario_with_faults(self):
        summary = self.ask("run", ROOT / "scenarios" / "demo.json", "--set", "expect=null",
                           *plugin("two_ends"), *plugin("backfill"), *plugin("healthiest"),
                           "--set", 'scheduler={"queue": "backfill", "placement": "two_ends", '
                           '"selection": "healthiest"}')
        self.assertEqual((summary["end_reason"], summary["jobs"]["rejected"]), ("until", 0))


class Loading(FleetTest):
    def setUp(self):
        super().setUp()
        self.save("one.json", on_ideal("2", job("a", 1, chips=1)))

    def compile(self, text, name="mine.c", compiler="cc"):
        return build(self.save(name, text), self.folder / "mine.so", compiler).name

    def assert_fails(self, name, saying):
        self.assert_refused("validate", "one.json", "--plugin", name, saying=f"{name}: {saying}")

    def test_files_that_are_no_plug_in_are_refused(self):
        self.assert_fails("none.so", "No such file")
        self.assert_fails(".", "is not a plain file")
        self.assert_fails("one.json", "is not a shared object")
        self.save("cut.so", plugin("relay")[1].read_bytes()[:5000])
        self.assert_fails("cut.so", "is cut short")
        self.assert_fails(self.compile("int other;"), "has no symbol podsim_plugin")

    def test_a_plug_in_that_is_badly_put_together_is_refused(self):
        for source, saying in (
                (policy_source(version=2), "is for version 2 of the plug-in interface"),
                (policy_source(version=0), "is for version 0"),
                (policy_source(lists=".policies = &mine"), "set both `policies` and"),
                (policy_source(lists=""), "its podsim_plugin lists no algorithm"),
                (policy_source('.name = "mine"'), 'queue policy "mine" has no `schedule`'),
                (policy_source(".schedule = run"), 'queue policy "" needs a name'),
                (policy_source('"<b>", .schedule = run'), 'queue policy "<b>" needs a name'),
                (policy_source('"command", .schedule = run'),
                 'queue policy "command" has a name that is reserved'),
                (policy_source('"FairShare", .schedule = run'),
                 "the name of queue policy FairShare clashes with the built-in fair_share"),
                (policy_source() + "int podsim_later(void); int f(void) { return podsim_later(); }",
                 "undefined symbol: podsim_later, which this podsim does not offer")):
            with self.subTest(saying):
                self.assert_fails(self.compile(source), saying)

    def test_two_files_cannot_share_a_name_but_one_can_be_given_twice(self):
        self.call("validate", "one.json", "one.json", *plugin("backfill"), *plugin("backfill"))
        name = self.compile(policy_source('"backfill", .schedule = run'))
        self.assert_refused("run", "one.json", *plugin("backfill"), "--plugin", name,
                            saying="clashes with queue policy backfill of ")

    def test_a_plug_in_can_be_written_in_cpp_and_print_without_spoiling_the_results(self):
        source = (HEADER + "#include <iostream>\n"
                  'static const podsim_policy mine = {"mine", "", nullptr, '
                  '[](podsim_scheduler *s, podsim_error *e) { std::cout << "hello"; '
                  "return podsim_policy_at(0)->schedule(s, e); }};\n"
                  "const struct podsim_plugin podsim_plugin = "
                  "{PODSIM_PLUGIN_VERSION, nullptr, 0, nullptr, 0, &mine, 1};\n")
        done = self.call("run", "one.json", "--plugin", self.compile(source, "mine.cpp", "c++"),
                         "--set", "scheduler.queue=mine", "--json")
        self.assertEqual(json.loads(done.stdout)["jobs"]["completed"], 1)
        self.assertEqual(done.stderr, "hello")

    def test_what_is_loaded_and_not_chosen_draws_a_warning(self):
        for name, advice in (("healthiest", "--set scheduler.selection=healthiest"),
                             ("two_ends", "--set scheduler.placement=two_ends"),
                             ("backfill", "--set scheduler.queue=backfill"),
                             ("relay", "no job's step has the algorithm relay")):
            self.assertIn(advice, self.call("run", "one.json", *plugin(name)).stderr)
        done = self.call("run", "one.json", *plugin("two_ends"), "--set",
                         "scheduler.placement=two_ends")
        self.assertIn("no job asks for a slice", done.stderr)
        done = self.call("select", "one.json", "--memory", "1GiB", *plugin("backfill"))
        self.assertIn("has no effect on this command", done.stderr)
        done = self.call("run", "one.json", "--policy-timeout", "1s")
        self.assertIn("--policy-timeout has no effect", done.stderr)

    def test_a_stored_scenario_names_the_algorithm_and_needs_the_flag_again(self):
        flags = plugin("backfill")
        first = self.ask("run", "one.json", *flags, "--set", "scheduler.queue=backfill",
                         "--out", "o")
        stored = (self.folder / "o" / "scenario.json").read_text()
        self.assertEqual(json.loads(stored)["scheduler"], {"queue": "backfill"})
        self.assertNotIn(".so", stored)
        self.assert_refused("run", "o/scenario.json", saying="--plugin adds your own")
        self.assertEqual(self.ask("run", "o/scenario.json", *flags), first)

    def test_a_scenario_cannot_load_or_run_code(self):
        for scheduler in ({"queue": str(plugin("backfill")[1])}, {"queue": "touch ran"},
                          {"plugin": str(plugin("backfill")[1])}, {"policy_command": "touch ran"},
                          {"queue": "command", "options": {"command": "touch ran"}}):
            path = self.save("s.json", on_ideal("2", job("a", 1, chips=1), scheduler=scheduler))
            self.assert_refused("run", path, saying=": scheduler")
        self.assertFalse((self.folder / "ran").exists())
