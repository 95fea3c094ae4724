"""lamina_spmv and the examples of sparse products."""

import math
import shutil

from running import LAPLACE, ProgramTest, run

KEYS = {"matrix", "rows", "cols", "nnz", "backend", "format", "kernel", "norm2_Ax", "time_us", "peers", "speedup",
        "roof_share", "bytes_per_entry", "setup_spmvs"}


class Products(ProgramTest):
    def spmv(self, *arguments):
        return self.json_lines("perf_test/lamina_spmv", *arguments)

    def test_a_file_keeps_its_name_and_gives_its_norm(self):
        odd = shutil.copy(LAPLACE, self.folder / 'a "b",\\ é.mtx')
        (result,) = self.spmv(odd, "--format", "dia")
        self.assertLessEqual(KEYS, set(result))
        self.assertEqual((result["matrix"], result["nnz"], result["format"]), (str(odd), 10, "dia"))
        self.assertAlmostEqual(result["norm2_Ax"], math.hypot(0.875, 1.5), 14)
        self.assertAlmostEqual(result["speedup"], min(result["peers"].values()) / result["time_us"])

    def test_the_suite_is_generated_as_defined(self):
        results = {result["matrix"]: result for result in self.spmv("--suite", "--shrink", "512")}
        self.assertEqual(len(results), 8)
        self.assertEqual(results["small"]["nnz"], 7 * 5**3 - 6 * 5**2)
        self.assertEqual(results["elasticity"]["nnz"], 9 * (3 * 8 - 2) ** 3)
        self.assertEqual([name for name, result in results.items() if result["wrong_peers"]], [])
        for name, result in results.items():
            self.assertTrue(result["peers"], name)
            # The peak is counted through Kokkos Tools, and would be zero if that saw nothing.
            self.assertGreater(result["peak_over_csr"], 0, name)

    def test_values_that_are_not_finite_pass_the_check_of_the_product(self):
        (result,) = self.spmv(self.write("real general", "3 3 4\n1 1 inf\n2 2 nan\n3 1 1\n3 3 2"), "--compare-formats")
        self.assertEqual((result["norm2_Ax"], result["wrong_peers"]), (None, []))

    def test_tiles_vectors_and_complex_files(self):
        (tiled,) = self.spmv(LAPLACE, "--tile-to", "1e3", "--vectors", "3", "--layout", "right", "--kernel", "chunks")
        self.assertEqual((tiled["rows"], tiled["nnz"], tiled["format"]), (400, 1000, "sell"))
        (result,) = self.spmv(self.write("complex general", "1 1 1\n1 1 3 4"), "--kernel", "portable")
        self.assertEqual((result["scalar"], result["kernel"], result["norm2_Ax"]), ("complex", "portable", 5))

    def test_transposes_and_compresses(self):
        file = self.write("real general", "2 3 3\n1 1 3\n1 3 4\n2 3 8")
        for format in "auto", "csr":
            (result,) = self.spmv(file, "--transposed", "--compress-values", "--format", format)
            self.assertEqual((result["transposed"], result["wrong_peers"]), (True, []))
            self.assertAlmostEqual(result["norm2_Ax"], math.hypot(3, 4 + 8 * 1.125), 13)

    def test_measuring_gives_the_same_product(self):
        (result,) = self.spmv(LAPLACE, "--measure", "--compare-formats")
        self.assertEqual(set(result["formats"]), {"csr", "sell", "dia", "packed", "measured"})
        self.assertAlmostEqual(result["norm2_Ax"], math.hypot(0.875, 1.5), 14)

    def test_a_bad_file_does_not_stop_the_next(self):
        done = run("perf_test/lamina_spmv", self.write("real general", "1 1 1\n2 1 1"), LAPLACE)
        self.assertEqual(done.returncode, 1)
        self.assertIn("line 3: the row index is 2", done.stderr)
        self.assertIn("laplace.mtx", done.stdout)

    def test_arguments_are_checked(self):
        for arguments, words in [([], "FILE, --generate NAME or --suite is required"),
                                 (["--generate", "nothing"], "--generate: nothing not in"),
                                 (["--suite", "--format", "dia", "--kernel", "chunks"], "dia takes no SELL kernel")]:
            self.assert_bad_usage(words, "perf_test/lamina_spmv", *arguments)
        self.assertIn("--tile-to", run("perf_test/lamina_spmv", "--help").stdout)

    def test_cg_solves_real_and_complex_systems(self):
        tiny = self.write("real symmetric", "1 1 1\n1 1 1e-170", "tiny.mtx")
        for file in LAPLACE, self.write("complex hermitian", "2 2 3\n1 1 4 0\n2 1 1 2\n2 2 3 0"), tiny:
            (result,) = self.json_lines("example/lamina_cg", file)
            self.assertTrue(result["converged"])
            self.assertLess(result["relative_residual"], 1e-14)

    def test_cg_says_why_it_failed(self):
        for kind, body, words in [("real general", "2 2 3\n1 1 1\n2 1 1\n2 2 1", "not hermitian"),
                                  ("real symmetric", "2 2 3\n1 1 1\n2 1 -3\n2 2 2", "not positive definite"),
                                  ("real symmetric", "2 2 3\n1 1 1\n2 1 -1\n2 2 1", "singular"),
                                  ("real symmetric", "2 2 1\n1 1 1", "not positive definite")]:
            done = run("example/lamina_cg", self.write(kind, body))
            self.assertEqual(done.returncode, 1)
            self.assertIn(words, done.stderr)
        self.assertIn("NOT converged", run("example/lamina_cg", LAPLACE, "--max-iterations", "1").stdout)

    def test_the_move_from_kokkos_kernels_changes_nothing(self):
        self.assertIn("\n0 elements differ", run("example/from_kokkos_kernels").stdout)
