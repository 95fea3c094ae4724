"""lamina_algebra."""

from running import LAPLACE, ProgramTest, run

PROGRAM = "perf_test/algebra/lamina_algebra"


class Algebra(ProgramTest):
    def test_every_operation_is_checked_and_timed(self):
        results = {line["operation"]: line for line in self.json_lines(PROGRAM, LAPLACE)}
        self.assertEqual(list(results), ["spgemm", "spgemm_refill", "galerkin", "galerkin_refill", "spadd", "transpose",
                                         "assemble", "assemble_scattered", "locality_order"])
        for name in "spgemm", "galerkin_refill":
            result = results[name]
            self.assertIn("kokkos_kernels", result["peers"])
            self.assertAlmostEqual(result["speedup"], min(result["peers"].values()) / result["time_ms"])

    def test_bad_input_is_refused(self):
        self.assertIn("must be square", run(PROGRAM, self.write("real general", "1 2 1\n1 1 1")).stderr)
        self.assert_bad_usage("not in", PROGRAM, LAPLACE, "--operations", "divide")
