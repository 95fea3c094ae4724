"""Meshes the .geo files beside this script with Gmsh, and keeps the points and cells in Gmsh's own order."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np

DIMENSIONS = {"bracket": 3, "plate": 2}
# Gmsh's codes for a triangle and a tetrahedron.
CELL_TYPES = {2: "2", 3: "4"}


def run_gmsh(name: str) -> tuple[Any, Any]:
    if shutil.which("gmsh") is None:
        sys.exit(f"the mesh {name} needs Gmsh, or --meshes with a folder that holds {name}.npz")
    dimension = DIMENSIONS[name]
    geometry = Path(__file__).with_name(f"{name}.geo")
    with tempfile.TemporaryDirectory() as folder:
        mesh = Path(folder) / "mesh.msh"
        subprocess.run(["gmsh", f"-{dimension}", "-format", "msh2", "-v", "1", "-o", mesh, geometry], check=True)
        lines = mesh.read_text(encoding="utf-8").splitlines()
    points = np.loadtxt(lines[lines.index("$Nodes") + 2:lines.index("$EndNodes")])[:, 1:1 + dimension]
    elements = (line.split() for line in lines[lines.index("$Elements") + 2:lines.index("$EndElements")])
    corners = [words[-dimension - 1:] for words in elements if words[1] == CELL_TYPES[dimension]]
    used, cells = np.unique(np.array(corners, dtype=np.int32) - 1, return_inverse=True)
    return points[used], cells.reshape(-1, dimension + 1).astype(np.int32)


def load(name: str, folder: Path) -> tuple[Any, Any]:
    """The points and cells in NAME.npz, which is made if the folder lacks it."""
    path = folder / f"{name}.npz"
    if not path.exists():
        points, cells = run_gmsh(name)
        folder.mkdir(parents=True, exist_ok=True)
        partial = folder / f"{name}.partial.npz"
        np.savez_compressed(partial, points=points, cells=cells)
        partial.replace(path)
    data = np.load(path)
    return data["points"], data["cells"]
