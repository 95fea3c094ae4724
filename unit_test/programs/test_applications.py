"""The script that writes the application suite, on a cube and a square in place of Gmsh's meshes."""

import importlib.util
import itertools
import subprocess
import sys
import unittest
from pathlib import Path

from running import ProgramTest

SCRIPT = Path(__file__).resolve().parents[2] / "perf_test" / "applications" / "application_matrices.py"
HAS_SCIPY = importlib.util.find_spec("scipy") is not None
if HAS_SCIPY:
    import numpy as np
    import scipy.io
    import scipy.sparse


def write_box(path, dimension, side=4):
    """The unit box in Kuhn's simplices: each walks from a corner of its cell along the axes in some order."""
    shape = (side + 1,) * dimension
    steps = np.eye(dimension, dtype=int)
    cells = [np.ravel_multi_index(np.cumsum([corner, *steps[list(axes)]], axis=0).T, shape)
             for corner in np.ndindex((side,) * dimension) for axes in itertools.permutations(range(dimension))]
    np.savez(path, points=np.array(list(np.ndindex(shape))) / side, cells=np.array(cells, dtype=np.int32))


def read_petsc(path):
    with path.open("rb") as file:
        _, rows, cols, nnz = np.fromfile(file, ">i4", 4)
        offsets = np.append(0, np.cumsum(np.fromfile(file, ">i4", rows)))
        columns = np.fromfile(file, ">i4", nnz).astype(int)
        return scipy.sparse.csr_matrix((np.fromfile(file, ">f8").astype(float), columns, offsets), (rows, cols))


@unittest.skipUnless(HAS_SCIPY, "this Python has no SciPy")
class Applications(ProgramTest):
    def script(self, *arguments):
        return subprocess.run([sys.executable, "-B", SCRIPT, self.folder, *arguments], capture_output=True, text=True,
                              check=False)

    def matrices(self, *names):
        write_box(self.folder / "bracket.npz", 3)
        write_box(self.folder / "plate.npz", 2)
        done = self.script("--coarser", "4", *names)
        self.assertEqual(done.returncode, 0, done.stderr)
        return {path.stem: read_petsc(path) for path in self.folder.glob("*.petsc")}

    def test_lamina_reads_the_whole_suite(self):
        matrices = self.matrices()
        self.assertEqual(len(matrices), 11)
        for result in self.json_lines("perf_test/lamina_spmv", *self.folder.glob("*.petsc")):
            matrix = matrices.pop(Path(result["matrix"]).stem)
            norm = np.linalg.norm(matrix @ (1 + np.arange(matrix.shape[1]) % 7 / 8))
            self.assertEqual(result["nnz"], matrix.nnz)
            self.assertAlmostEqual(result["norm2_Ax"] / norm, 1, 12)
        self.assertEqual(matrices, {})

    def test_elliptic_problems_are_symmetric_and_positive_definite(self):
        names = ["tet", "tet_rcm", "tet_quadratic", "tet_elasticity", "triangle", "reservoir", "poisson7", "poisson27"]
        for name, matrix in self.matrices(*names).items():
            self.assertEqual((matrix != matrix.T).nnz, 0, name)
            self.assertGreater(np.linalg.eigvalsh(matrix.toarray())[0], 1e-6, name)

    def test_a_rotation_strains_nothing_away_from_the_wall(self):
        matrix = self.matrices("tet_elasticity")["tet_elasticity"]
        points = scipy.io.mmread(self.folder / "tet_elasticity.points.mtx")
        free = np.repeat(points[:, 0] > 0.3, 3)
        self.assertLess(abs(matrix @ np.cross([1, 2, 3], points).ravel())[free].max(), 1e-13)
        self.assertGreater(abs(matrix @ points.ravel())[free].max(), 0.1)

    def test_transport_conserves_mass(self):
        matrix = self.matrices("tet_transport")["tet_transport"]
        np.testing.assert_allclose(matrix.sum(axis=0), 2 / matrix.shape[0], rtol=1e-12)

    def test_an_unknown_name_is_refused_before_anything_is_written(self):
        done = self.script("poisson7", "poison27")
        self.assertEqual(done.returncode, 2)
        self.assertIn("there is no matrix 'poison27'", done.stderr)
        self.assertEqual(list(self.folder.iterdir()), [])
