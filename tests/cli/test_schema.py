"""The JSON Schema and the parser know the same scenarios."""

import json
import re

import schema_cases as cases
from program import PODSIM, ROOT, ProgramTest
from schema_judge import SCHEMA, SCHEMA_FILE, schema_errors

NONSENSE = "qqqqqqqqqq"  # near no name, so that the parser lists them all
REFERENCE = (ROOT / "docs" / "reference.md").read_text(encoding="utf-8")
ASSORTED = [True, 0.5, 3, "2h", "1GiB", []]


def parts(node, place=""):
    """Every subschema that is no mere condition, with the definition and keys that lead to it."""
    if not isinstance(node, dict):
        return
    yield place, node
    for name, child in node.get("definitions", {}).items():
        yield from parts(child, name)
    if "type" in node:
        for key, child in node.get("properties", {}).items():
            yield from parts(child, f"{place}/{key}")
    for child in (node.get("then"), node.get("items"), *node.get("anyOf", [])):
        yield from parts(child, place)


KEYS = {place: set(node["properties"]) for place, node in parts(SCHEMA)
        if node.get("additionalProperties") is False}
NAMES = {place: set(node["enum"]) - {None} for place, node in parts(SCHEMA) if "enum" in node}


def metrics_in(document, prefix=""):
    for key, value in document.items():
        if isinstance(value, dict):
            yield from metrics_in(value, f"{prefix}{key}.")
        elif not isinstance(value, (str, list)):
            yield prefix + key


class Schema(ProgramTest):
    def setUp(self):
        super().setUp()
        for name, content in cases.FILES.items():
            self.save(name, content)

    def parser_errors(self, scenarios):
        names = [self.save(f"{i}.json", json.dumps(s)).name for i, s in enumerate(scenarios)]
        verdicts = self.ask("validate", *names, self.save("bad.json", ""), status=2)["scenarios"]
        return [verdict["error"] for verdict in verdicts[:-1]]

    def parser_lists(self, scenarios):
        """The names that the parser offers in place of each scenario's nonsense."""
        listing = re.compile("choose from ([^;(]*[^;( ])")
        return [set(re.split(", | or (?!.*, )", listing.search(error).group(1)))
                for error in self.parser_errors(scenarios)]

    def assert_verdicts(self, scenarios, parser, schema):
        for errors, valid in ((self.parser_errors(scenarios), parser),
                              (schema_errors(scenarios), schema)):
            for scenario, error in zip(scenarios, errors, strict=True):
                with self.subTest(json.dumps(scenario)):
                    self.assertEqual(error is None, valid, error)

    def test_the_file_is_what_the_tables_give(self):
        generated = (self.folder / self.ask("init")["written"][-1]).read_bytes()
        self.assertTrue(generated == SCHEMA_FILE.read_bytes(), "it is stale; run ./dev schema")

    def test_the_reference_is_what_the_tables_give(self):
        generated = (PODSIM.parent / "packaging" / "reference.md").read_text(encoding="utf-8")
        self.assertTrue(generated == REFERENCE, "it is stale; run ./dev schema")

    def test_the_reference_names_every_key_choice_and_metric(self):
        named = set(re.findall(r"`(.*?)`", REFERENCE))
        for stem, endings in re.findall(r"`(\S+)\.mean`((?:, `\.\w+`)+)", REFERENCE):
            named |= {stem + ending for ending in re.findall(r"\.\w+", endings)}
        named |= {name.lower().replace("-", "") for name in named}
        wanted = {**KEYS, **NAMES, "model": SCHEMA["definitions"]["transformer"]["properties"]}
        del wanted["status"], wanted["event/each"]  # values of another key, on scenarios.md
        for place, names in wanted.items():
            if place != "sourced":  # how a model file says where a figure is from
                self.assertEqual(set(names) - {"note"} - named, set(), place)

    def test_both_take_the_good(self):
        self.assert_verdicts(cases.GOOD + [make() for _, make in cases.OBJECTS], True, True)

    def test_both_refuse_the_bad(self):
        strays = [make(**{NONSENSE: 1}) for _, make in cases.OBJECTS]
        misnamed = [cases.NAMES[place](NONSENSE) for place in set(cases.NAMES) - cases.OPEN_NAMES]
        self.assert_verdicts(cases.BAD + strays + misnamed, False, False)

    def test_they_differ_where_the_docs_say(self):
        self.assert_verdicts(cases.ONLY_THE_PARSER_TAKES, True, False)
        self.assert_verdicts(cases.ONLY_THE_PARSER_REFUSES, False, True)
        self.assert_verdicts([cases.NAMES[place](NONSENSE) for place in cases.OPEN_NAMES],
                             False, True)

    def test_no_usual_spelling_of_a_good_name_is_marked_wrong(self):
        spellings = (str, str.upper, str.title, lambda name: name.replace("_", "-"),
                     lambda name: name.replace("_", ""))
        scenarios = [make(spelt) for place, make in cases.NAMES.items() for name in NAMES[place]
                     for spelt in {spell(name) for spell in spellings}]
        for scenario, by_parser, by_schema in zip(scenarios, self.parser_errors(scenarios),
                                                  schema_errors(scenarios)):
            self.assertTrue(by_parser or not by_schema, f"{scenario}: {by_schema}")

    def test_both_know_the_same_keys(self):
        """A key is known where it may be null, or where the valid scenario has it already."""
        self.assertEqual({place for place, _ in cases.OBJECTS} | {"expect"}, set(KEYS))
        lists = self.parser_lists([make(**{NONSENSE: 1}) for _, make in cases.OBJECTS])
        trials = [(place, key, key in listed or key == "note", make)
                  for (place, make), listed in zip(cases.OBJECTS, lists)
                  for key in KEYS[place] | listed]
        scenarios = [make(**{key: None}) for _, key, _, make in trials]
        for (place, key, known, _), by_parser, by_schema in zip(
                trials, self.parser_errors(scenarios), schema_errors(scenarios)):
            with self.subTest(place=place, key=key):
                self.assertIn(key, KEYS[place])
                if not known or not by_parser:
                    self.assertEqual(by_schema is None, known, by_schema)
        for place in set(KEYS) - {"expect"}:
            self.assertEqual({key for at, key, known, _ in trials if at == place and known},
                             KEYS[place])

    def test_both_know_the_same_names(self):
        lists = self.parser_lists([make(NONSENSE) for make in cases.NAMES.values()])
        self.assertEqual(set(cases.NAMES), set(NAMES))
        for place, listed in zip(cases.NAMES, lists):
            self.assertEqual({name.lower().replace("-", "") for name in listed}, NAMES[place])

    def test_both_know_the_same_metrics(self):
        metrics = set(metrics_in(self.ask("run", self.save("s.json", cases.job()))))
        self.assertEqual({name for name in metrics if not name.startswith("by_")},
                         KEYS["expect"] - {"note"})
        scenarios = [cases.expect(metric, max=limit) for metric in sorted(metrics)
                     for limit in (1, "1h", "1%")]
        for scenario, by_parser, by_schema in zip(scenarios, self.parser_errors(scenarios),
                                                  schema_errors(scenarios)):
            self.assertEqual(by_parser is None, by_schema is None, scenario)

    def test_both_want_the_same_kind_of_value_for_every_key(self):
        makers = dict(reversed(cases.OBJECTS))
        scenarios = [make(**{key: value}) for place, make in makers.items()
                     for key in sorted(KEYS[place]) for value in ASSORTED]
        wrong_kind = re.compile(r"must be .*, not |has no unit|wrong unit|not a (whole|plain) n")
        for scenario, by_parser, by_schema in zip(scenarios, self.parser_errors(scenarios),
                                                  schema_errors(scenarios)):
            if not by_parser or (wrong_kind.search(by_parser) and ".csv:" not in by_parser):
                with self.subTest(json.dumps(scenario)):
                    self.assertEqual(by_parser is None, by_schema is None, by_parser or by_schema)

    def test_every_key_and_name_is_explained(self):
        for place, node in parts(SCHEMA):
            if "enumDescriptions" in node:
                self.assertEqual(len(node["enumDescriptions"]), len(node["enum"]), place)
            for key, child in node.get("properties", {}).items() if "type" in node else ():
                shared = SCHEMA["definitions"].get(child.get("$ref", "").split("/")[-1], {})
                self.assertIn("description", {**child, **shared}, f"{place}/{key}")

    def test_every_example_and_every_scenario_in_the_docs_fits(self):
        texts = [path.read_text(encoding="utf-8") for path in ROOT.glob("scenarios/**/*.json")]
        for page in (ROOT / "README.md", *ROOT.glob("docs/*.md"), *ROOT.glob("scenarios/**/*.md")):
            texts += re.findall(r"```json\n(.*?)```", page.read_text(encoding="utf-8"), re.DOTALL)
        scenarios = [json.loads(text) for text in texts if re.search(r'"pod": [{[]', text)]
        self.assertGreater(len(scenarios), 20)
        self.assertEqual([error for error in schema_errors(scenarios) if error], [])

    def test_every_built_in_model_fits(self):
        def load(folder):
            return [json.loads(path.read_bytes()) for path in ROOT.glob(f"models/{folder}/*.json")]
        self.assert_verdicts([cases.pod(device=model) for model in load("devices")]
                             + [cases.train(model=model) for model in load("transformers")],
                             True, True)
