"""lamina_inla and lamina_bta."""

import shutil

from running import MATRICES, ProgramTest, needs_matrices, run

PARAMETERS = "noise_precision", "field_scale", "space_scale", "time_scale"


class Blocks(ProgramTest):
    @needs_matrices
    def test_the_public_model_gives_its_reference_values(self):
        (result,) = self.json_lines("example/lamina_inla", MATRICES / "inla")
        expected = dict(line.split() for line in (MATRICES / "inla" / "reference.tsv").read_text().splitlines())
        self.assertEqual(list(result), list(expected))
        for name, value in expected.items():
            self.assertAlmostEqual(result[name] / float(value), 1, 10, name)

    @needs_matrices
    def test_a_model_that_does_not_fit_together_is_refused(self):
        folder = shutil.copytree(MATRICES / "inla", self.folder / "model", copy_function=shutil.copyfile)
        shutil.copyfile(folder / "M0.mtx", folder / "g2.mtx")
        done = run("example/lamina_inla", folder)
        self.assertEqual(done.returncode, 1)
        self.assertIn("g2.mtx is 3 x 3, but must be 42 x 42", done.stderr)

    def test_a_generated_model_recovers_its_fixed_effects(self):
        (result,) = self.json_lines("example/lamina_inla")
        for effect in 1, 2, 3:
            deviation = result[f"fixed_effect_{effect}_variance"] ** 0.5
            self.assertLess(abs(result[f"fixed_effect_{effect}_mean"] - effect), 3 * deviation)
            self.assertLess(deviation, 0.2)
        self.assertIn("logdet_prior\t", run("example/lamina_inla", "--nodes", 1, "--steps", 1).stdout)
        self.assertIn("c0.mtx", run("example/lamina_inla", self.folder).stderr)
        self.assert_bad_usage("does not exist", "example/lamina_inla", self.folder / "nothing")

    def test_gradients_agree_with_finite_differences(self):
        (result,) = self.json_lines("example/lamina_inla", "--nodes", 30, "--steps", 5, "--every", 1,
                                    "--parameters", "3,0.7,0.6,1.3", "--check-gradient")
        for name in PARAMETERS:
            self.assertAlmostEqual(result[f"gradient_{name}"] / result[f"difference_{name}"], 1, 5, name)

    def test_a_fit_recovers_the_parameters_of_simulated_data(self):
        truth = 25, 0.3, 0.8, 3
        (result,) = self.json_lines("example/lamina_inla", "--nodes", 100, "--steps", 60, "--every", 1, "--fit",
                                    "--simulate", ",".join(map(str, truth)))
        for name, value in zip(PARAMETERS, truth):
            self.assertAlmostEqual(result[name] / value, 1, delta=0.2, msg=name)
        self.assert_bad_usage("not a positive number", "example/lamina_inla", "--simulate", "1,0,1,1")

    def test_kriging_makes_the_field_sum_to_zero(self):
        # With one node and one step the constraint leaves the field no variance, and only the fixed effect is left.
        (single,) = self.json_lines("example/lamina_inla", "--nodes", 1, "--steps", 1, "--fixed-effects", 1,
                                    "--sum-to-zero")
        for name in "sum_variance", "sum_predictor_variance", "fixed_effect_1_variance":
            self.assertAlmostEqual(single[name], 1 / 0.251, 10, name)
        self.assertAlmostEqual(single["fixed_effect_1_mean"], 0.25 / 0.251, 10)
        (result,) = self.json_lines("example/lamina_inla", "--nodes", 30, "--sum-to-zero")
        self.assertAlmostEqual(result["sum_field"], 0, 10)

    def test_the_benchmark_checks_lamina(self):
        shape = "--block-sizes", 30, "--blocks", 5
        factor, _, inverse = self.json_lines("perf_test/lamina_bta", *shape)
        (streamed,) = self.json_lines("perf_test/lamina_bta", *shape, "--streaming")
        self.assertEqual((factor["operation"], inverse["operation"]), ("cholesky", "selected_inverse"))
        self.assertAlmostEqual(streamed["result"] / factor["result"], 1, 12)
        self.assertEqual(len(self.json_lines("perf_test/lamina_bta", "--utilities", 100)), 11)

    def test_the_benchmark_checks_its_peers(self):
        (result,) = self.json_lines("perf_test/lamina_bta", "--block-sizes", 30, "--blocks", 5, "--streaming")
        if not result["peers"]:
            self.skipTest("lamina_bta was built with neither CUDA nor CHOLMOD")
        self.assertAlmostEqual(result["speedup"], min(result["peers"].values()) / result["time_ms"])
