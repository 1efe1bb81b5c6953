"""podsim exercise: a student who applies a lesson's theory is marked right, whatever the seed."""

import math
import os
import shlex

from program import HOP, LINK, ROOT, ProgramTest

SEEDS = range(20417, 20417 + int(os.environ.get("PODSIM_DRAWS", 2)))

# Each takes the drawn values, and gives what the student works out by hand.
THEORY = {
    "all-reduce": lambda chips, kilobytes:
        f"{2 * (chips - 1) * (HOP + 1e3 * kilobytes / chips / LINK)}s",
    "wraparound": lambda side, fabric, megabytes:
        f"{side**2 / 2 * 1e6 * megabytes / 2 / (side * LINK * (2 if fabric == 'torus' else 1))}s",
    "stragglers": lambda chips, percent:
        f"{20000 / (1 - (1 - 0.99**chips) * (1 - percent / 100))}h",
    "backfill": lambda a, b, c, d: f"{(min(a, d) + min(b, c)) / 6}min",
    "checkpoints": lambda hours, seconds:
        f"{100 * seconds / math.sqrt(2 * seconds * hours * 3600 / 64)}%",
    "optical-switches": lambda minutes: (594 / (594 + minutes / 60))**16,
    "sharding": lambda layers, copies: f"{8 * (1.05 + 0.218 * layers) * copies / 16}GB",
    "batching": lambda fixed, microseconds, clients:
        clients / (fixed / 1e3 + clients * microseconds / 1e6),
    "quotas": lambda lend, jobs, chips, minutes:
        f"{math.ceil(jobs / ((8 + lend) // chips)) * minutes}min",
}

OWN = {"question": "How long do {jobs} jobs of {time} take in turn?",
       "draw": {"jobs": {"from": 3, "to": 3}, "time": ["10s"]},
       "set": ["jobs.a.count={jobs}", 'jobs.a.duration="{time}"'],
       "answer": "end_s", "unit": "time", "within": "10%"}


class Lessons(ProgramTest):
    def test_every_lesson_has_its_theory(self):
        self.assertEqual(set(THEORY), {it.stem for it in ROOT.glob("scenarios/lessons/*.md")})

    def test_theory_is_marked_right(self):
        for name, theory in THEORY.items():
            self.call("init", name)
            for seed in SEEDS:
                with self.subTest(name=name, seed=seed):
                    words = ("exercise", f"{name}.json", "--seed", seed)
                    answer = theory(**self.ask(*words)["values"])
                    self.assertEqual(self.call(*words, "--answer", answer).stderr, "")

    def test_students_get_different_questions_and_each_keeps_theirs(self):
        for name in THEORY:
            self.call("init", name)
            questions = [self.ask("exercise", f"{name}.json", "--seed", seed)["question"]
                         for seed in (1, 2, 3, 1)]
            self.assertEqual(len(set(questions)), 3, name)
            self.assertEqual(questions[0], questions[3])
            self.assertNotIn("{", "".join(questions))


class OwnExercise(ProgramTest):
    def words(self, **changes):
        self.save("it's.json", {"pod": {"device": "ideal", "shape": "1"},
                                "jobs": [{"name": "a", "chips": 1, "duration": "1s"}]})
        self.save("it's.exercise.json", {**OWN, **changes})
        return "exercise", "it's.json"

    def test_an_answer_is_right_within_the_tolerance_in_any_unit(self):
        for answer, right in (("27s", True), ("0.55min", True), ("26.9s", False), ("34s", False)):
            mark = self.ask(*self.words(), "--answer", answer, status=int(not right))
            self.assertEqual((mark["right"], mark["expected"]), (right, 30))

    def test_the_question_gives_nothing_away(self):
        self.assertEqual(self.call(*self.words()).stdout.splitlines()[0],
                         "How long do 3 jobs of 10s take in turn?")
        self.assertIsNone(self.ask(*self.words())["expected"])

    def test_its_command_repeats_the_case(self):
        solved = self.ask(*self.words(), "--solve")
        self.assertEqual((solved["expected"], solved["right"]), (30, None))
        self.assertEqual(self.ask(*shlex.split(solved["command"])[1:])["end_s"], 30)

    def test_a_range_includes_both_ends(self):
        words = self.words(draw={"jobs": {"from": 1, "to": 2}, "time": ["1s", "2s"]})
        drawn = {tuple(self.ask(*words, "--seed", seed)["values"].values()) for seed in range(16)}
        self.assertEqual(drawn, {(1, "1s"), (1, "2s"), (2, "1s"), (2, "2s")})

    def test_mistakes_are_named(self):
        for changes, saying in (
                ({"question": "{job}?"}, "question: {job} is not in draw"),
                ({"set": ["jobs.a.count={jobs}"]}, "no setting uses {time}"),
                ({"draw": {"jobs": {"from": 3, "to": 2}}}, "draw.jobs.to"),
                ({"draw": {"jobs": []}}, "draw.jobs: must be a list"),
                ({"command": "init"}, "run or step"),
                ({"answer": "end"}, "has no number at end"),
                ({"set": [*OWN["set"], "--policy-command=true"]}, "could not be simulated"),
                ({"withn": "1%"}, 'did you mean "within"')):
            self.assert_refused(*self.words(**changes), "--solve", saying=saying)
        self.assert_refused(*self.words(), "--answer", "30", saying="--answer: ")
        self.assert_refused("exercise", "backfill", saying="podsim init backfill")
