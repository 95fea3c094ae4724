"""lamina_solve and lamina_solvers."""

import json
import math
import os
import pty
import subprocess

from running import BUILD, LAPLACE, MATRICES, ProgramTest, needs_matrices, run, table

# One process, for which PETSc's MPI needs neither a daemon nor a network.
os.environ.update(OMPI_MCA_ess_singleton_isolated="1", OMPI_MCA_btl="self")


def read_array(path):
    size, *numbers = [line for line in path.read_text().splitlines() if not line.startswith("%")]
    return tuple(map(int, size.split())), [complex(*map(float, line.split())) for line in numbers]


class Solvers(ProgramTest):
    def grid(self, name, edge, shift=0.0, wind=0.0):
        entries = []
        for i in range(edge * edge):
            entries.append((i, i, 4 + shift + wind))
            for step in 1, edge:
                if i // step % edge > 0:
                    entries += [(i, i - step, -1 - (wind if step == 1 else 0)), (i - step, i, -1)]
        lines = "\n".join(f"{i + 1} {j + 1} {value}" for i, j, value in entries)
        return self.write("real general", f"{edge * edge} {edge * edge} {len(entries)}\n{lines}", name)

    def beside_petsc(self, *arguments):
        results = self.json_lines("perf_test/lamina_solvers", *arguments)
        if "peer_details" not in results[0]:
            self.skipTest("lamina_solvers was built without PETSc")
        return results

    def test_the_default_right_hand_side(self):
        identity = self.write("real general", "9 9 9\n" + "\n".join(f"{i} {i} 1" for i in range(1, 10)))
        done = run("example/lamina_solve", identity, "--output", self.folder / "x.mtx")
        self.assertEqual((done.returncode, done.stderr), (0, ""))
        for words in "converged: yes", "iterations: 1", "residual: ", "method: cg with jacobi":
            self.assertIn(words, done.stdout)
        for i, element in enumerate(read_array(self.folder / "x.mtx")[1]):
            self.assertAlmostEqual(element, 1 + i % 7 / 8, 14)

    def test_complex_right_hand_sides_of_a_real_matrix(self):
        b, x = self.folder / "b.mtx", self.folder / "x.mtx"
        b.write_text("%%MatrixMarket matrix array complex general\n2 2\n0 3\n0 4\n2 0\n0 0\n")
        (result,) = self.json_lines("example/lamina_solve", self.write("real general", "2 2 3\n1 1 2\n1 2 1\n2 2 4"),
                                    "--rhs", b, "--output", x, "--method", "gmres", "--preconditioner", "none")
        self.assertEqual((result["converged"], result["method"], result["preconditioner"]), (True, "gmres", "none"))
        size, elements = read_array(x)
        self.assertEqual(size, (2, 2))
        for found, expected in zip(elements, [1j, 1j, 1, 0]):
            self.assertAlmostEqual(found, expected, 12)

    def test_a_failure_names_its_cause_and_writes_nothing(self):
        output = self.folder / "x.mtx"
        singular = self.write("real symmetric", "2 2 3\n1 1 1\n2 1 1\n2 2 1", "singular.mtx")
        for arguments, words in [([singular], "singular"),
                                 ([self.write("real general", "2 3 1\n1 1 1", "wide.mtx")], "not square"),
                                 ([self.write("real general", "1 1 1\n1 1 nan", "nan.mtx")], "not finite"),
                                 ([self.grid("a.mtx", 9), "--max-iterations", 2], "iteration limit"),
                                 ([self.grid("a.mtx", 9), "--tolerance", 1e-30], "stagnation"),
                                 ([self.grid("b.mtx", 9, -2), "--method", "cg"], "indefinite"),
                                 ([self.grid("c.mtx", 9, -4), "--preconditioner", "jacobi"], "diagonal"),
                                 ([singular, "--rhs", self.grid("a.mtx", 9)], "has 81 rows, but the matrix has 2")]:
            done = run("example/lamina_solve", *arguments, "--output", output)
            self.assertEqual(done.returncode, 1, done.stdout)
            self.assertIn(words, done.stderr)
            self.assertFalse(output.exists())
        self.assertFalse(json.loads(run("example/lamina_solve", singular, "--json").stdout)["converged"])
        self.assert_bad_usage("--method: lu not in", "example/lamina_solve", singular, "--method", "lu")

    def test_a_terminal_shows_progress(self):
        reader, terminal = pty.openpty()
        self.addCleanup(os.close, reader)
        self.addCleanup(os.close, terminal)
        subprocess.check_call([BUILD / "example/lamina_solve", LAPLACE], stdout=subprocess.DEVNULL, stderr=terminal)
        self.assertIn(b"iteration 1, residual", os.read(reader, 4096))

    def test_the_restart_for_huge_pages_keeps_all_threads(self):
        bound = os.environ | {"OMP_PROC_BIND": "true"}
        bound.pop("OMP_NUM_THREADS", None)
        command = [BUILD / "perf_test/lamina_solvers", "--json", "--no-peers", LAPLACE]
        restarted, direct = (json.loads(subprocess.check_output(command, env=bound | {"GLIBC_TUNABLES": tunables}))
                             for tunables in ("", "glibc.malloc.hugetlb=1"))
        self.assertEqual(restarted["threads"], direct["threads"])

    def test_iterations_are_within_a_tenth_of_petscs(self):
        definite, transport = self.grid("a.mtx", 40), self.grid("b.mtx", 40, wind=0.5)
        cases = [("minres", preconditioner, self.grid("c.mtx", 40, -0.1)) for preconditioner in ("none", "jacobi")]
        for preconditioner in "none", "jacobi", "block_jacobi", "ilu":
            cases += [("cg", preconditioner, definite), ("gmres", preconditioner, transport),
                      ("bicgstab", preconditioner, transport)]
        for method, preconditioner, file in cases:
            (result,) = self.beside_petsc(file, "--method", method, "--preconditioner", preconditioner,
                                          "--block-size", 3, "--fill-level", 1)
            with self.subTest(method=method, preconditioner=preconditioner):
                peer = result["peer_details"]["petsc_aij"]
                self.assertTrue(result["converged"] and peer["converged"])
                self.assertLessEqual(abs(result["iterations"] - peer["iterations"]), 0.1 * peer["iterations"])
                self.assertAlmostEqual(result["speedup"], min(result["peers"].values()) / result["solve_ms"])

    def test_multigrid_beside_gamg_and_hypre(self):
        for result in self.beside_petsc(self.grid("a.mtx", 40), self.grid("b.mtx", 40, wind=0.5),
                                        "--preconditioner", "amg"):
            self.assertTrue(result["converged"])
            self.assertLessEqual(result["iterations"], 15)
            self.assertIn("gamg_0.01", result["peers"])
            for name, peer in result["peer_details"].items():
                if name.startswith("hypre"):
                    self.assertLessEqual(peer["residual"], 1e-8)

    def test_points_give_rigid_body_modes(self):
        matrix, points = self.grid("a.mtx", 12), self.folder / "a.points.mtx"
        points.write_text("%%MatrixMarket matrix array real general\n72 2\n"
                          + "".join(f"{i % 6 if i < 72 else i // 6}\n" for i in range(144)))
        self.assertIn("2 unknowns a node and 3 modes", run("example/lamina_solve", matrix, "--points", points).stdout)
        (result,) = self.json_lines("perf_test/lamina_solvers", matrix)
        self.assertEqual((result["converged"], result["preconditioner"]), (True, "amg"))
        done = run("example/lamina_solve", self.grid("b.mtx", 9), "--points", points)
        self.assertEqual(done.returncode, 1)
        self.assertIn("is 72 x 2", done.stderr)

    def test_eigenvalues_are_slepcs(self):
        # Unlike a grid, a chain has no double eigenvalues, which SLEPc may miss.
        entries = [f"{i} {i} 2" for i in range(1, 101)] + [f"{i + 1} {i} -1" for i in range(1, 100)]
        chain = self.write("real symmetric", "100 100 199\n" + "\n".join(entries))
        expected = [2 - 2 * math.cos(j * math.pi / 101) for j in range(1, 11)]
        for preconditioner in "none", "jacobi":
            (result,) = self.beside_petsc(chain, "--eigenpairs", 10, "--preconditioner", preconditioner)
            for found in [result, *result["peer_details"].values()]:
                self.assertEqual(len(found["eigenvalues"]), 10)
                self.assertLess(max(abs(a - b) for a, b in zip(found["eigenvalues"], expected)), 1e-12)

    @needs_matrices
    def test_public_matrices_are_solved_wherever_petsc_solves_them(self):
        rows = [row for row in table("reference.tsv") if row["rows"] == row["cols"] and "/" not in row["file"]]
        for row in rows:
            if row["field"] == "complex":
                self.assertTrue(self.json_lines("example/lamina_solve", MATRICES / row["file"])[0]["converged"])
        results = self.beside_petsc(*[MATRICES / row["file"] for row in rows if row["field"] != "complex"])
        self.assertTrue(any(result["peers"] for result in results))
        for result in results:
            with self.subTest(result["matrix"]):
                self.assertEqual(result["converged"], result["cause"] == "none")
                self.assertEqual(result["converged"], result["residual"] <= 1e-8)
                self.assertTrue(result["converged"] or not result["peer_details"]["petsc_aij"]["converged"])
