"""podsim init, which needs no checkout."""

import json
import shlex

from program import ROOT, ProgramTest

FOLDER = ROOT / "scenarios"


class Init(ProgramTest):
    def files(self):
        return {str(path.relative_to(self.folder)): path.read_bytes()
                for path in self.folder.rglob("*") if path.is_file()}

    def names(self):
        return [example["name"] for example in self.ask("init", "--list")["examples"]]

    def test_the_command_that_it_suggests_runs_the_starter(self):
        words = self.call("init", "--out", "it's a class").stdout.split("Try: podsim ")[1]
        self.assertEqual(self.ask(*shlex.split(words.splitlines()[0]))["jobs"]["completed"], 11)
        self.assertLessEqual((FOLDER / "starter.json").read_bytes().count(b"\n"), 10)

    def test_an_editor_finds_the_schema_beside_the_scenario(self):
        answer = self.ask("init", "--out", "a/b/")
        self.assertEqual((answer["scenario"], answer["kept"]), ("a/b/starter.json", []))
        self.assertEqual(set(answer["written"]), set(self.files()))
        path = self.folder / answer["scenario"]
        self.assertEqual((path.parent / json.loads(path.read_bytes())["$schema"]).read_bytes(),
                         (ROOT / "schema" / "scenario.schema.json").read_bytes())
        self.assertEqual(list(path.parent.glob("*.json")), [path])

    def test_it_lists_every_scenario_in_every_folder(self):
        verdicts = self.ask("validate", *FOLDER.rglob("*.json"), status=2)["scenarios"]
        self.assertEqual({f"{FOLDER}/{name}.json" for name in self.names()},
                         {verdict["file"] for verdict in verdicts if verdict["valid"]})
        self.assertRegex(self.call("init", "--list").stdout, r"\nstarter +Two kinds of job share")
        self.assertEqual(self.files(), {})

    def test_every_example_comes_whole_and_with_all_that_it_needs(self):
        for name in self.names():
            answer = self.ask("init", name, "--out", name)
            self.call("validate", answer["scenario"])
            written = json.loads((self.folder / answer["scenario"]).read_bytes())
            del written["$schema"]
            self.assertEqual(written, json.loads((FOLDER / f"{name}.json").read_bytes()))
            for companion in set(FOLDER.glob(f"{name}.*")) - {FOLDER / f"{name}.json"}:
                self.assertEqual((self.folder / name / companion.name).read_bytes(),
                                 companion.read_bytes())

    def test_an_example_may_be_named_as_the_docs_do_or_without_its_folder(self):
        for name in ("capacity", "studies/capacity", "scenarios/studies/capacity.json", "Capacity"):
            answer = self.ask("init", name, "--force")
            self.assertEqual((answer["example"], answer["scenario"]),
                             ("studies/capacity", "capacity.json"))

    def test_a_missing_scenario_that_is_an_example_says_how_to_get_it(self):
        for words in (("run", "capacity.json"),
                      ("plan", "scenarios/studies/capacity.json", "--vary", "pod.count=1,2")):
            self.assert_refused(*words, saying="`podsim init studies/capacity` writes")
        self.assertNotIn("init", self.call("run", "mine.json", status=2).stderr)

    def test_a_scenario_that_is_there_stops_it_unless_forced(self):
        self.save("starter.json", "mine")
        self.assert_refused("init", saying="starter.json exists")
        self.assertEqual(self.files(), {"starter.json": b"mine"})
        self.call("init", "--force")
        self.call("validate", "starter.json")

    def test_a_link_to_nothing_is_left_alone(self):
        (self.folder / "starter.json").symlink_to("elsewhere.json")
        self.assert_refused("init", saying="starter.json exists")

    def test_other_files_that_are_there_are_kept(self):
        schema = self.ask("init")["written"][-1]
        self.save(schema, "mine")
        answer = self.ask("init", "demo")
        self.assertEqual((answer["written"], answer["kept"]), (["demo.json"], [schema]))
        self.assertEqual(self.files()[schema], b"mine")

    def test_a_failure_writes_nothing(self):
        self.save(".podsim", "a file in the folder's place")
        self.assert_refused("init", saying=".podsim", status=3)
        self.assertEqual(list(self.files()), [".podsim"])

    def test_bad_input_is_refused(self):
        self.assert_refused("init", "multislise", saying='did you mean "multislice"?')
        for name in ("", "../README.md", "gate/baseline"):
            self.assert_refused("init", name, saying="unknown example")
        self.assert_refused("init", "--out=", saying="must not be empty")
        self.assert_refused("init", "demo", "--list", saying="takes no example")
        self.assertEqual(self.files(), {})
