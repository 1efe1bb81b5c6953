"""Finding a job or a fault on a run's page. test_firefox.py runs these again."""

from fleet import event, on_ideal
from pages import PageTest

# The fault breaks a#1 at 1030 s, and that is noticed 5 s later. wide waits until a#1 has done its
# 2000 s again. A step of the slider is 100 s.
BROKEN = on_ideal("4", {"name": "a", "chips": 1, "count": 2, "duration": "2000s"},
                  {"name": "wide", "chips": 4, "duration": "10s", "submit": "5s"},
                  {"name": "t", "chips": 1, "count": 130, "duration": "1s", "submit": "9000s"},
                  until="102400s", scheduler={"detect": "5s"},
                  events=[event(1030, "chip:1", "fail", lasts=5, name="oops"),
                          event(500, "chip:0", "load", 0.01, lasts=1),
                          event(50000, "chip:2-3", "fail", lasts=9000)])


class FindingTest(PageTest):
    def play(self, scenario, **window):
        self.call("run", self.save("s.json", scenario), "--out", "out")
        self.show("out/report.html", **window)

    def test_the_longest_wait_has_its_reason_and_a_jump(self):
        self.play(BROKEN)
        self.assertEqual(self.page.rows("#longest-waits")[0],
                         ["wide", "50 min 30 s", "4", "5 s", "capacity: too few chips are free"])
        self.page.press("#longest-waits button", "Enter")
        self.assert_says("#found", "wide", "Waited 50 min 30 s")
        self.assert_says("#gantt-hint", "1 job in view")
        self.assert_says("#moment", "Waitingwidecapacity")

    def test_faults_name_their_jobs_and_the_controls_land_on_them(self):
        self.play(BROKEN)
        self.assertEqual(self.page.rows("#worst-faults"),
                         [["chip:1 failed", "17 min 10 s", "1,035", "Broke a#1"]])
        self.page.set("#slider", 10)
        self.assert_says("#moment", "a#1broken", "Broke a#1")
        self.page.press("#earlier-fault", "Enter")
        self.assert_says("#moment", "1% load", "Under it ran a#0")
        self.page.press("#later-fault", "Enter", "Enter")
        self.assert_says("#moment", "chip:2-3 failed", "It hit no job")

    def test_a_search_finds_whole_names_and_faults_and_jumps(self):
        self.play(BROKEN)
        for text, saying, now in (("t#12", "t#121 chip", "2 h 30 min"),
                                  ("OOPS", "Broke a#1", "17 min 10 s"),
                                  ("host:3", "chip:2-3 failed", "13 h 53 min 20 s"),
                                  ("#12", "Found 11 jobs", "2 h 30 min"),
                                  ("zz", "No job, user or fault matches", "2 h 30 min")):
            self.page.set("#find", text)
            self.assert_says("#found", saying)
            self.assert_says("#now", now)
        self.page.set("#find", "fail")
        self.page.press("#find", "Enter", "Enter")
        self.assert_says("#found", "chip:2-3 failed", "2 of 2")

    def test_a_reload_keeps_the_zoom_and_a_tap_shows_a_bar(self):
        self.play(BROKEN, width=500)
        self.page.set("#find", "a#0")
        self.page.press("#zoom-in", "Enter")
        before = self.lines("#queue")
        self.settle(150)
        self.page.reload()
        self.assertEqual(self.lines("#queue"), before)
        self.page.mouse("Tapped", "#gantt", 0.7, 0.85)
        self.assert_says("#tooltip", "a#0", "Ran for 33 min 20 s")

    def test_the_chart_is_exact_though_the_timeline_is_a_sample(self):
        """Each job holds two chips for 3 s of every 4 s."""
        self.play(on_ideal("2", {"name": "s", "chips": 2, "every": "4s", "duration": "3s"},
                           until="48000s"))
        self.page.value("location.hash = 'from=40001&to=40010'")
        self.settle(50)
        self.assertEqual(self.levels("Utilisation")["held by jobs"], [2, 0, 2, 0, 2])
        self.assert_says("#plots", "the rest is sampled")

    def test_long_names_keep_the_part_that_tells_them_apart(self):
        names = [f"{'research-' * 4}{word}{'-preview' * 4}" for word in ("red", "tan")]
        self.play(on_ideal("2", *({"name": it, "chips": 1, "duration": "1h"} for it in names)))
        drawn = self.page.on("#gantt", """{
            const texts = [];
            it.getContext('2d').fillText = text => texts.push(text);
            document.getElementById('zoom-all').click();
            return texts.join();
        }""")
        self.assertRegex(drawn, "red.*tan")
        self.assertTrue(self.page.on("#moment .name", "it.scrollWidth <= it.clientWidth"))
