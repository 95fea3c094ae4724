"""Runs the programs in the folder that LAMINA_BUILD names, as a user would."""

import csv
import json
import os
import shutil
import subprocess
import tempfile
import unittest
from pathlib import Path

BUILD = Path(os.environ["LAMINA_BUILD"])
LAPLACE = Path(__file__).with_name("laplace.mtx")
MATRICES = Path(os.environ.get("LAMINA_MATRICES", Path(__file__).resolve().parents[3] / "shared" / "matrices"))
needs_matrices = unittest.skipUnless((MATRICES / "reference.tsv").exists(), "there is no folder of public matrices")


def run(program, *arguments):
    return subprocess.run([BUILD / program, *map(str, arguments)], capture_output=True, text=True, check=False)


def table(name):
    with open(MATRICES / name, encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t"))


class ProgramTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(tempfile.mkdtemp())
        self.addCleanup(shutil.rmtree, self.folder)

    def json_lines(self, program, *arguments):
        done = run(program, "--json", *arguments)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        return [json.loads(line) for line in done.stdout.splitlines()]

    def assert_bad_usage(self, words, program, *arguments):
        done = run(program, *arguments)
        self.assertEqual(done.returncode, 2, done.stdout + done.stderr)
        self.assertIn(words, done.stderr)

    def write(self, kind, body, name="a.mtx"):
        path = self.folder / name
        path.write_text(f"%%MatrixMarket matrix coordinate {kind}\n{body}\n")
        return path
