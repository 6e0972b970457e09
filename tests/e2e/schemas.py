"""Validates the SARIF and the JSON that mcpwhy prints for the samples.

Usage, from the repository's root: schemas.py MCPWHY SARIF_SCHEMA
"""
import json
import subprocess
import sys
import tempfile
from pathlib import Path

import jsonschema

mcpwhy, sarif_schema = sys.argv[1:]
schemas = {"sarif": Path(sarif_schema), "json": Path("docs/report.schema.json")}
commands = [["check", "sample-logs"], ["check", "src"], ["no-such-file"], ["tests/fixtures"], *([sample] for sample in Path("sample-logs").iterdir())]
with tempfile.TemporaryDirectory() as home:
    for form, schema in schemas.items():
        for command in commands:
            done = subprocess.run([mcpwhy, *command, "--format", form], env={"HOME": home}, capture_output=True)
            jsonschema.validate(json.loads(done.stdout), json.loads(schema.read_text()))
print(f"{len(commands)} reports are valid as SARIF and as JSON.")
