"""`select` shows what a strategy would choose."""

import json

from program import GIB, ProgramTest
from scenarios import JOB, at_start, ideal


class SelectTest(ProgramTest):
    def select(self, scenario, memory, *words, status=0):
        return self.ask("select", self.save("s.json", scenario), "--memory", memory, *words,
                        status=status)

    def test_each_strategy_takes_the_fewest_chips_in_its_own_order(self):
        events = [at_start(0, "load", 0.5), at_start(1, "power", "100W")]
        for strategy, chips in (("least_loaded", [1, 2, 3]), ("round_robin", [0, 1, 2]),
                                ("power_aware", [0, 2, 3]), ("locality_aware", [0, 1, 7])):
            scenario = ideal(shape="8", events=events, scheduler={"selection": strategy})
            self.assertEqual(self.select(scenario, "33GiB"), {"chips": chips}, strategy)

    def test_events_count_up_to_and_including_the_time(self):
        scenario = ideal(events=[{"at": "1h", "target": "chip:0", "do": "fail", "for": "1h"}])
        for time, chip in (("59min", 0), ("1h", 1), ("2h", 0)):
            self.assertEqual(self.select(scenario, "1B", "--at", time), {"chips": [chip]}, time)

    def test_too_little_memory_and_no_usable_chip_exit_1(self):
        self.assertEqual(self.select(ideal(events=[at_start(0, "drain")]), "49GiB", status=1),
                         {"error": "insufficient_memory", "usable": 3, "covered_bytes": 48 * GIB})
        self.assert_refused("select", "s.json", "--memory", "49GiB", status=1,
                            saying="the pod holds 48 GiB on 3 usable chips")
        self.assertEqual(self.select(ideal(events=[at_start("0-3", "fail")]), "1B", status=1),
                         {"error": "no_usable_device"})

    def test_the_first_pod_that_suffices_wins(self):
        scenario = ideal(events=[at_start("0-1", "fail"), at_start(4, "fail"), at_start(8, "fail")])
        scenario["pod"]["count"] = 3
        self.assertEqual(self.select(scenario, "32GiB"), {"chips": [2, 3]})
        self.assertEqual(self.select(scenario, "48GiB"), {"chips": [5, 6, 7]})
        self.assertEqual(self.select(scenario, "64GiB", status=1)["usable"], 3)

    def test_explain_gives_every_chip_its_reason(self):
        scenario = ideal(shape="8", events=[at_start(0, "status", "offline"),
                                            at_start(1, "health", 0.4), at_start(2, "load", 0.25)])
        candidates = self.select(scenario, "32GiB", "--explain")["candidates"]
        self.assertEqual({it["chip"]: it["verdict"] for it in candidates},
                         {0: "bad_status", 1: "unhealthy", 2: "more_load", 3: "chosen", 4: "chosen",
                          5: "higher_id", 6: "higher_id", 7: "higher_id"})
        text = self.call("select", "s.json", "--memory", "32GiB", "--explain").stdout
        self.assertIn("least_loaded chooses 2 chips with 32 GiB: 3-4\n", text)
        self.assertRegex(text, r"2 +available +100% +25% +0 W +passed over: more load")
        self.assertRegex(text, r"5-7 .* lower ids come first")

    def test_jobs_take_no_chips_and_draw_no_warning(self):
        self.save("s.json", ideal({**JOB, "chips": None, "slice": "4"},
                                  scheduler={"selection": "round_robin"}))
        done = self.call("select", "s.json", "--memory", "1B", "--out", "choice.json")
        self.assertEqual(done.stderr, "")
        self.assertEqual(json.loads((self.folder / "choice.json").read_text()), {"chips": [0]})

    def test_a_bad_question_is_refused(self):
        self.save("s.json", ideal())
        for words, saying in (((), "needs --memory"), (("--memory", "5"), "--memory: "),
                              (("--memory", "1B", "--at", "1001y"), "--at: ")):
            self.assert_refused("select", "s.json", *words, saying=saying)
