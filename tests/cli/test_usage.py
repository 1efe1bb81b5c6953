"""Options, help and exit statuses, which all commands share."""

import json
import os
import pty
import re
import shlex

from program import ProgramTest
from scenarios import JOB, ideal
from toy import TOY


class Usage(ProgramTest):
    def commands(self):
        listing = self.call("--help").stdout.split("Commands\n")[1].split("\n\n")[0]
        return [line.split()[0] for line in listing.splitlines()]

    def test_every_command_has_help_with_examples(self):
        self.assertIn("collective", self.commands())
        for command in self.commands():
            text = self.call(command, "--help").stdout
            self.assertEqual(text, self.call("help", command).stdout)
            self.assertIn("--json", text)
            self.assertIn(f"\n  podsim {command}", text)

    def test_the_examples_that_need_no_file_run(self):
        for command in ("collective", "topology", "devices"):
            for example in re.findall(r"^  podsim (.*)", self.call("help", command).stdout, re.M):
                self.assertEqual(self.call(*shlex.split(example)).stderr, "")

    def test_the_version_has_three_numbers(self):
        self.assertRegex(self.call("--version").stdout, r"^podsim \d+\.\d+\.\d+\n$")

    def test_no_command_is_bad_input(self):
        self.assert_refused(saying="Usage: podsim COMMAND")

    def test_a_misspelling_gets_the_nearest_name(self):
        self.assert_refused("topolgy", saying='did you mean "topology"?')
        self.assert_refused("help", "topolgy", saying='did you mean "topology"?')
        self.assert_refused("topology", "--slcie=4", saying="--slcie; did you mean --slice?")

    def test_a_value_follows_a_space_or_an_equals_sign(self):
        self.assertEqual(self.ask("topology", "--slice=4x4", "--set=link_latency=2us"),
                         self.ask("topology", "--slice", "4x4", "--set", "link_latency=2us"))

    def test_misused_options_are_refused(self):
        for words, saying in ((("--slice", 4, "--slice", 8), "--slice is given twice"),
                              (("--slice", "--json"), "--slice lacks a value"),
                              (("--slice", 4, "--route", 0), "write --route A B"),
                              (("--slice", 4, "--dot=yes"), "--dot takes no value"),
                              (("--slice", 4, "--out="), "--out: must not be empty"),
                              (("--slice", 4, "--route", 0, " "), "--route: must not be empty"),
                              (("--slice", 4, "extra"), 'unexpected "extra"')):
            self.assert_refused("topology", *words, saying=saying)
        self.assert_refused("collective", saying="podsim collective OP")

    def test_the_seed_flag_replaces_a_set_seed_and_says_so(self):
        done = self.call("run", self.save("s.json", ideal(JOB)), "--seed", 2, "--set", "Seed=3",
                         "--json")
        self.assertEqual(json.loads(done.stdout)["seed"], 2)
        self.assertIn("--set Seed=3 has no effect: --seed replaces it", done.stderr)

    def test_words_after_two_dashes_are_operands(self):
        self.assert_refused("devices", "--", "--json", saying='unknown device "--json"')

    def test_control_characters_and_broken_text_are_not_echoed(self):
        self.assert_refused("topology", "--slice", 4, "--fabric", "\x1b[2J\udcff", saying='"?[2J?"')

    def test_a_failed_write_is_our_failure(self):
        with open("/dev/full", "w", encoding="utf-8") as full:
            done = self.call("devices", stdout=full, status=3)
        self.assertIn("cannot write to standard output", done.stderr)

    def on_a_terminal(self, **variables):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        self.call("topology", "--slice", 4, stdout=theirs,
                  env={**os.environ, "TERM": "xterm", "NO_COLOR": "", **variables})
        return os.read(ours, 4096).decode(errors="replace")

    def test_styles_appear_only_on_a_terminal_that_wants_them(self):
        self.assertIn("\x1b[1m", self.on_a_terminal())
        self.assertNotIn("\x1b", self.on_a_terminal(NO_COLOR="1"))
        self.assertNotIn("\x1b", self.call("topology", "--slice", 4).stdout)


class Inputs(ProgramTest):
    def test_no_output_replaces_an_input(self):
        log = "submit,duration,chips\n0,100,1\n"
        files = {name: self.save(name, content).read_bytes() for name, content in (
            ("scenario.json", ideal(JOB)), ("study.json", ideal(JOB)), ("check.json", ideal(JOB)),
            ("jobs.csv", log), ("replay.json", ideal({"trace": "jobs.csv"})),
            ("mine.json", {"base": "ideal"}), ("config.json", TOY),
            ("train.json", ideal({"chips": 4, "steps": 1, "train": {
                "model": "config.json", "batch": 4, "sequence": 64}})),
            ("bad.json", {**ideal({"trace": "jobs.csv"}), "evnts": []}),
            ("own.json", {"pod": {"device": "mine.json", "shape": "4"}, "jobs": [JOB]}))}
        for words in ("validate study.json --out ./study.json",
                      "select replay.json --memory 1B --out jobs.csv",
                      "validate replay.json --out jobs.csv", "validate own.json --out mine.json",
                      "step train.json --out config.json",
                      "trace jobs.csv --out jobs.csv",
                      "devices mine.json --out mine.json",
                      "topology --slice 4 --device mine.json --out mine.json",
                      "run scenario.json --out .", "run replay.json --out .",
                      "sweep study.json --out .", "compare scenario.json study.json --out .",
                      "check check.json --out .",
                      "check study.json --update --baseline new.json --junit ./new.json"):
            self.assert_refused(*words.split(), saying="would replace")
        self.assert_refused("validate", "bad.json", "--out", "jobs.csv", saying="jobs.csv is kept")
        self.assertEqual({path.name: path.read_bytes() for path in self.folder.iterdir()}, files)

    def test_a_result_may_be_named_like_an_operand_that_is_no_file(self):
        for words in 2 * ("collective barrier --slice 2 --out barrier", "devices v5p --out v5p",
                          "topology --slice 4 --device ideal --out ideal"):
            self.call(*words.split())
        self.assertEqual(json.loads((self.folder / "v5p").read_text())["name"], "v5p")

    def test_two_outputs_need_two_files(self):
        self.save("s.json", ideal(JOB))
        for words in ("check s.json --junit a --markdown a",
                      "collective barrier --slice 2 --trace a --out ./a"):
            self.assert_refused(*words.split(), saying="needs a file of its own")

    def test_results_may_be_run_again_in_their_own_folder(self):
        first = self.ask("run", self.save("s.json", ideal(JOB)), "--out", "out")
        self.assertEqual(self.ask("run", "out/scenario.json", "--out", "out"), first)
