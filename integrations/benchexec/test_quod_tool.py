"""Runs Quod as BenchExec would. QUOD names the executable."""

import hashlib
import os
import subprocess
import tempfile
import unittest
from pathlib import Path

import yaml
from benchexec.tools.template import BaseTool2
from benchexec.util import ProcessExitCode

from quod_tool import Tool

PROPERTY = Path(__file__).parents[2] / "tests/properties/unreach-call.prp"
PROGRAM = """void reach_error(void);
int __VERIFIER_nondet_int(void);
int main(void) {
    int n = __VERIFIER_nondet_int(), i = 0;
    while (i < n) i++;
    if (%s) reach_error();
}
"""


def run(text, model="ILP32"):
    with tempfile.TemporaryDirectory() as folder:
        name = 'a: "é".c'
        Path(folder, name).write_text(text)
        task = BaseTool2.Task.with_files(
            [name], property_file=str(PROPERTY), options={"language": "C", "data_model": model}
        )
        words = Tool().cmdline(os.environ["QUOD"], [], task, BaseTool2.ResourceLimits(cputime=60))
        ended = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False)
        output = BaseTool2.RunOutput(ended.stdout.splitlines(keepends=True))
        code = ProcessExitCode.create(value=ended.returncode)
        answer = Tool().determine_result(BaseTool2.Run(words, code, output, None))
        witness = Path(folder, "witness.yml")
        if not witness.exists():
            return answer, None
        [entry] = yaml.safe_load(witness.read_text())
        digest = hashlib.sha256(text.encode()).hexdigest()
        assert entry["metadata"]["task"]["input_file_hashes"] == {name: digest}
        assert entry["metadata"]["task"]["data_model"] == model
        return answer, entry


class Answers(unittest.TestCase):
    def test_true_has_invariants(self):
        answer, entry = run(PROGRAM % "i < 0")
        self.assertEqual((answer, entry["entry_type"]), ("true", "invariant_set"))
        location = entry["content"][0]["invariant"]["location"]
        self.assertEqual((location["line"], location["column"]), (5, 5))

    def test_false_has_waypoints(self):
        answer, entry = run(PROGRAM % "i == 3")
        self.assertEqual(answer, "false(unreach-call)")
        result, target = (it["segment"][0]["waypoint"] for it in entry["content"])
        self.assertEqual(result["constraint"]["value"], "\\result == 3")
        self.assertEqual((result["location"]["line"], result["location"]["column"]), (4, 35))
        self.assertEqual((target["type"], target["location"]["column"]), ("target", 17))

    def test_the_data_model_is_passed_on(self):
        text = PROGRAM % "sizeof(long) == 8"
        self.assertEqual(
            [run(text, it)[0] for it in ("ILP32", "LP64")], ["true", "false(unreach-call)"]
        )

    def test_bad_input_is_an_error(self):
        self.assertEqual(run("int main("), ("ERROR (bad input)", None))

    def test_the_version(self):
        self.assertRegex(Tool().version(os.environ["QUOD"]), r"^\d+\.\d+\.\d+$")
