"""Runs lamina_petsc, whose path is the argument, on matrices whose eigenvalues are known."""

import cmath
import math
import re
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

PROGRAM = sys.argv.pop()
SIZE = 60


class ExampleTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))

    def run_on_tridiagonal(self, below, above, *options):
        lines = [f"{i} {i} 4" for i in range(1, SIZE + 1)]
        lines += [f"{i + 1} {i} {below}\n{i} {i + 1} {above}" for i in range(1, SIZE)]
        file = self.folder / "a.mtx"
        file.write_text(f"%%MatrixMarket matrix coordinate real general\n{SIZE} {SIZE} {3 * SIZE - 2}\n"
                        + "\n".join(lines))
        return subprocess.run([PROGRAM, file, *options], capture_output=True, text=True, check=False)

    def check(self, below, above, count, *options):
        done = self.run_on_tridiagonal(below, above, "-copy", self.folder / "copy", "-eps_nev", str(count), *options)
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertLess(float(re.search(r"relative difference (\S+)", done.stdout)[1]), 1e-15)
        self.assertLess(float(re.search(r"largest error (\S+)", done.stdout)[1]), 1e-8)
        found = [complex(value) for value in re.findall(r"eigenvalue (\S+):", done.stdout)]
        exact = [4 + 2 * cmath.sqrt(below * above) * math.cos(k * math.pi / (SIZE + 1)) for k in range(1, SIZE + 1)]
        self.assertEqual(len(found), count)
        for value in sorted(exact, key=abs)[-count:]:
            self.assertLess(min(abs(value - other) for other in found), 1e-7)

    def test_symmetric(self):
        self.check(-1, -1, 3, "-ksp_type", "cg", "-eps_hermitian")

    def test_unsymmetric_with_the_transposed_product(self):
        self.check(1, -1, 2, "-ksp_type", "bicg")

    def test_multigrid_as_a_shell(self):
        # So small a matrix is inverted whole, in float, and each iteration then gains some seven digits.
        done = self.run_on_tridiagonal(-1, -1, "-amg", "-ksp_type", "cg", "-eps_hermitian")
        self.assertEqual(done.returncode, 0, done.stdout + done.stderr)
        self.assertIn("KSP converged after 2 iterations", done.stdout)

    def test_failures_are_reported(self):
        done = self.run_on_tridiagonal(1, 1, "-ksp_max_it", "1")
        self.assertEqual(done.returncode, 1)
        self.assertIn("KSP NOT converged", done.stdout)
        done = self.run_on_tridiagonal("1,5", 1)
        self.assertEqual(done.returncode, 1)
        self.assertIn("line 63", done.stderr)


if __name__ == "__main__":
    unittest.main()
