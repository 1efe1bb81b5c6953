"""Judges scenarios by the JSON Schema, in whichever Python has the module jsonschema.

The tests' own may not be the one that Debian installs the module for.
"""

import json
import subprocess
import sys
from pathlib import Path

SCHEMA_FILE = Path(__file__).resolve().parents[2] / "schema" / "scenario.schema.json"
SCHEMA = json.loads(SCHEMA_FILE.read_text(encoding="utf-8"))


def python_with_jsonschema():
    for python in ("/usr/bin/python3", sys.executable):
        if Path(python).exists() and subprocess.run(
                [python, "-c", "import jsonschema"], capture_output=True).returncode == 0:
            return python
    raise RuntimeError("no Python has the module jsonschema; install python3-jsonschema")


def schema_errors(scenarios):
    """For each scenario, the schema's first objection or None."""
    return json.loads(subprocess.run([python_with_jsonschema(), "-B", __file__], check=True,
                                     input=json.dumps(scenarios).encode(),
                                     stdout=subprocess.PIPE).stdout)


def main():
    from jsonschema import Draft7Validator
    Draft7Validator.check_schema(SCHEMA)
    validator = Draft7Validator(SCHEMA)
    errors = (next(validator.iter_errors(scenario), None) for scenario in json.load(sys.stdin))
    json.dump([error and f"{list(error.absolute_path)}: {error.message}" for error in errors],
              sys.stdout)


if __name__ == "__main__":
    main()
