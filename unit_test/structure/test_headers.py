"""Each public header compiles alone, with the flags of a user's file.

Kokkos_Core.hpp takes most of the time, so it is precompiled. A header gets it only if its own includes reach it, and
nothing of Lamina's is precompiled, so a missing include still shows.
"""

import json
import os
import shlex
import subprocess
import tempfile
import unittest
from pathlib import Path

from tree import ROOT, Tree


def compiler_for_users() -> list[str]:
    """The command by which CMake would compile user_file.cpp, without its input and output."""
    commands = json.loads(Path(os.environ["LAMINA_COMPILE_COMMANDS"]).read_text())
    words = shlex.split(next(entry["command"] for entry in commands if entry["file"].endswith("/user_file.cpp")))
    return words[:words.index("-o")]


class Headers(unittest.TestCase):
    compiler: list[str]
    folder: Path

    @classmethod
    def setUpClass(cls) -> None:
        temporary = tempfile.TemporaryDirectory()
        cls.addClassCleanup(temporary.cleanup)
        cls.folder = Path(temporary.name)
        cls.compiler = compiler_for_users()
        source = cls.folder / "precompiled.hpp"
        source.write_text("#include <Kokkos_Core.hpp>\n")
        subprocess.run([*cls.compiler, "-c", "-x", "c++-header", source, "-o", f"{source}.gch"], check=True)

    def errors(self, tree: Tree, header: str, root: Path) -> str:
        """What the compiler says against a file that includes only `header`, or nothing if that compiles."""
        first = ["-include", f"{self.folder}/precompiled.hpp"] if "Kokkos_Core.hpp" in tree.reached(header) else []
        result = subprocess.run([*self.compiler, *first, "-fsyntax-only", "-x", "c++", "-"], text=True,
                                input=f'#include "{root / header}"\n', capture_output=True)
        return "" if result.returncode == 0 else result.stderr or f"exit status {result.returncode}"

    def test_a_missing_include_shows(self) -> None:
        controls = {
            "core/NoKokkos.hpp": ("Kokkos::View<double*> x;\n", "Kokkos"),
            "core/NoLamina.hpp": ("#include <Kokkos_Core.hpp>\nLamina::Op op;\n", "Lamina"),
        }
        tree = Tree({header: text for header, (text, _) in controls.items()})
        (self.folder / "core").mkdir()
        for header, (text, missing) in controls.items():
            (self.folder / header).write_text(text)
            self.assertRegex(self.errors(tree, header, self.folder), f"error: .*{missing}")

    def test_each_public_header_compiles_alone(self) -> None:
        tree = Tree.read()
        self.assertIn("core/Lamina_Error.hpp", tree.public_headers())
        for header in tree.public_headers():
            with self.subTest(header):
                if errors := self.errors(tree, header, ROOT):
                    self.fail(errors)
