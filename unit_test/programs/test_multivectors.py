"""lamina_eigs and lamina_multivector."""

import json
import math

from running import MATRICES, ProgramTest, needs_matrices, run, table


class Multivectors(ProgramTest):
    def eigs(self, *arguments):
        (result,) = self.json_lines("example/lamina_eigs", *arguments)
        self.assertTrue(result["converged"])
        return result

    def assert_found(self, result, expected, size):
        self.assertEqual((len(result["eigenvalues"]), len(result["residuals"])), (len(expected), len(expected)))
        for found, value, residual in zip(result["eigenvalues"], expected, result["residuals"]):
            self.assertLessEqual(abs(found - value), 1e-9 * size)
            self.assertLessEqual(residual, 1e-8 * size)

    def tridiagonal(self, name, size, middle, beside, copies=1, kind="real symmetric"):
        entries = [f"{i} {i} {middle}" for i in range(1, size * copies + 1)]
        entries += [f"{i + 1} {i} {beside}" for i in range(1, size * copies) if i % size != 0]
        return self.write(kind, f"{size * copies} {size * copies} {len(entries)}\n" + "\n".join(entries), name)

    @needs_matrices
    def test_public_matrices_give_their_eigenvalues(self):
        rows = [row for row in table("reference.tsv") if row["eig1"] != "-" and row["file"].endswith(".mtx")]
        self.assertTrue(rows)
        for row in rows:
            with self.subTest(row["file"]):
                expected = [float(row[key]) for key in ("eig1", "eig2", "eig3") if row[key] != "-"]
                self.assert_found(self.eigs(MATRICES / row["file"]), expected, max(map(abs, expected)))

    def test_repeated_eigenvalues_are_all_found(self):
        first, second = (2 + 2 * math.cos(j * math.pi / 61) for j in (1, 2))
        result = self.eigs(self.tridiagonal("a.mtx", 60, 2, -1, copies=5), "--count", 7)
        self.assert_found(result, [first] * 5 + [second] * 2, 4)
        for value in 0, -3, 1e200, 1e-200:
            result = self.eigs(self.tridiagonal("a.mtx", 1, value, 0, copies=50), "--count", 4)
            self.assert_found(result, [value] * 4, abs(value))

    def test_stored_zeros_and_rounding_errors_do_not_count_as_asymmetry(self):
        for body in "2 2 3\n1 1 1\n1 2 0\n2 2 3", "2 2 4\n1 1 2\n1 2 1\n2 1 1.0000000000000002\n2 2 2":
            self.assert_found(self.eigs(self.write("real general", body)), [3, 1], 3)

    def test_a_mass_matrix_gives_the_finite_element_spectrum(self):
        cosines = [math.cos(j * math.pi / 81) for j in (1, 2, 3)]
        expected = [(2 + 2 * cosine) / (4 - 2 * cosine) for cosine in cosines]
        real = self.tridiagonal("a.mtx", 80, 2, -1), self.tridiagonal("b.mtx", 80, 4, 1)
        turned = (self.tridiagonal("c.mtx", 80, "2 0", "0 -1", kind="complex hermitian"),
                  self.tridiagonal("d.mtx", 80, "4 0", "0 1", kind="complex hermitian"))
        for stiffness, mass in real, turned:
            self.assert_found(self.eigs(stiffness, "--mass", mass), expected, 2)

    def test_the_smallest_eigenvalues_by_either_method(self):
        file = self.tridiagonal("a.mtx", 60, 2, -1, copies=2)
        expected = [2 - 2 * math.cos(j * math.pi / 61) for j in (1, 1, 2)]
        for preconditioner in "none", "ilu":
            self.assert_found(self.eigs(file, "--smallest", "--preconditioner", preconditioner), expected, 0.01)
        self.assert_bad_usage("requires --smallest", "example/lamina_eigs", file, "--preconditioner", "ilu")

    def test_eigs_says_why_it_failed(self):
        good = self.tridiagonal("good.mtx", 300, 2, -1)
        for arguments, words in [([self.write("real general", "2 2 1\n2 1 1")], "not Hermitian"),
                                 ([self.write("real general", "2 3 1\n1 1 1", "wide.mtx")], "2 x 3"),
                                 ([self.tridiagonal("nan.mtx", 3, "nan", 1)], "Inf or NaN"),
                                 ([good, "--mass", self.tridiagonal("short.mtx", 3, 2, 1)], "has 3 rows"),
                                 ([good, "--mass", self.tridiagonal("zero.mtx", 300, 0, 1)], "not positive definite"),
                                 ([good, "--mass", self.tridiagonal("both.mtx", 300, 1, 2)], "not positive definite")]:
            done = run("example/lamina_eigs", *arguments)
            self.assertEqual(done.returncode, 1)
            self.assertIn(words, done.stderr)
        self.assertIn("NOT converged", run("example/lamina_eigs", good, "--max-cycles", 1).stdout)
        done = run("example/lamina_eigs", good, "--max-cycles", 2, "--json")
        self.assertEqual((done.returncode, json.loads(done.stdout)["converged"]), (1, False))
        self.assert_bad_usage("--count: Value 0 not in range", "example/lamina_eigs", good, "--count", 0)

    def test_the_benchmark_checks_lamina_and_its_peers(self):
        results = self.json_lines("perf_test/lamina_multivector", "--rows", "1e3", "--columns", "3")
        self.assertEqual(len(results), 6)
        for result in results:
            self.assertEqual(result["wrong_peers"], [])
            self.assertAlmostEqual(result["speedup"], min(result["peers"].values()) / result["time_us"])

    def test_the_benchmark_checks_the_operations_without_peers(self):
        operations = ["column_norms", "axpby", "orthonormalize"]
        results = self.json_lines("perf_test/lamina_multivector", "--rows", "1e3", "--columns", "3",
                                  "--operations", ",".join(operations))
        self.assertEqual([result["operation"] for result in results], operations)
