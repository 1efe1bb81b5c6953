"""Results have every named job, though only the first few are ever in memory together."""

import json

from program import ProgramTest
from scenarios import ideal

# They take turns on the whole pod, so job N waits N minutes.
COUNT = 120
JOBS = [{"name": f"j.{number}", "chips": 4, "duration": "1min"} for number in range(COUNT)]
LAST = f"by_job.j.{COUNT - 1}.wait_s.max"


class NamedJobsTest(ProgramTest):
    def scenario(self):
        return self.save("s.json", ideal(*JOBS, expect={LAST: {"max": "1d"}})).name

    def test_a_summary_has_them_all_and_judges_the_last(self):
        summary = self.ask("run", self.scenario())
        self.assertEqual([job["wait_s"]["mean"] for job in summary["by_job"].values()],
                         [60 * number for number in range(COUNT)])
        self.assertEqual(summary["expect"][LAST]["value"], 60 * (COUNT - 1))

    def test_a_sweep_has_them_all_whether_it_runs_or_resumes(self):
        sweep = ("sweep", self.scenario(), "--replications", "2", "--out", "out")
        first, resumed = self.ask(*sweep), self.ask(*sweep)
        metrics = first["points"][0]["metrics"]
        for number in range(COUNT):
            self.assertEqual(metrics[f"by_job.j.{number}.wait_s.max"]["mean"], 60 * number)
        self.assertEqual(resumed, first)
        self.assertEqual(json.loads((self.folder / "out" / "study.json").read_text()), first)

    def test_a_setting_changes_the_step_of_one_job_among_like_ones(self):
        jobs = [{"name": name, "chips": 1, "steps": 10, "step": [{"compute": "1s"}]}
                for name in "abc"]
        summary = self.ask("run", self.save("s.json", ideal(*jobs)).name,
                           "--set", "jobs.b.step[0].compute=3s")
        self.assertEqual([job["step_time_s"] for job in summary["by_job"].values()], [1, 3, 1])
