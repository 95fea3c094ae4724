"""The source files of the repository, and what they include."""

import posixpath
import re
from pathlib import Path, PurePosixPath

ROOT = Path(__file__).resolve().parents[2]

# The library's folders. Each may include itself and those before it.
LAYERS = ("core", "formats", "kernels/spmv", "kernels/optimize", "kernels/algebra", "kernels/multivector",
          "kernels/dense", "kernels/bta", "kernels/distributed", "solvers")
LIBRARY_FOLDERS = {layer.split("/")[0] for layer in LAYERS}
UMBRELLAS = ("Lamina.hpp", "Lamina_Dense.hpp", "Lamina_Distributed.hpp")
# These use the library as any other project does.
PROGRAM_FOLDERS = {"example", "perf_test", "support"}

INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">]+)[">]', re.MULTILINE)


def top_folder(path: str) -> str:
    return path.split("/")[0]


def in_library(path: str) -> bool:
    return path in UMBRELLAS or top_folder(path) in LIBRARY_FOLDERS


class Tree:
    """Source texts by their paths from the root. An include counts even if it stands under a false #if."""

    def __init__(self, texts: dict[str, str]) -> None:
        self.texts = texts
        self.includes: dict[str, list[str]] = {path: INCLUDE.findall(text) for path, text in sorted(texts.items())}
        self.library = [path for path in self.includes if in_library(path)]

    @staticmethod
    def read() -> "Tree":
        files = [ROOT / name for name in UMBRELLAS]
        for folder in LIBRARY_FOLDERS | PROGRAM_FOLDERS:
            files += [file for file in (ROOT / folder).rglob("*") if file.suffix in (".hpp", ".cpp", ".cuh", ".cu")]
        return Tree({file.relative_to(ROOT).as_posix(): file.read_text() for file in files})

    def public_headers(self) -> list[str]:
        return [path for path in self.library if path.endswith(".hpp") and "/impl/" not in path]

    def resolve(self, path: str, name: str) -> str:
        """The file of this tree that `path` means by including `name`; or that name, if it lies outside."""
        beside = posixpath.normpath(PurePosixPath(path).parent / name)
        return beside if name not in self.texts and beside in self.texts else name

    def included(self, path: str) -> list[str]:
        return [self.resolve(path, name) for name in self.includes.get(path, [])]

    def reached(self, path: str) -> dict[str, str]:
        """All that `path` includes, directly or not, each with a shortest chain of includes that leads to it."""
        chains = {path: path}
        queue = [path]
        for current in queue:
            for name in self.included(current):
                if name not in chains:
                    chains[name] = f"{chains[current]} -> {name}"
                    queue.append(name)
        del chains[path]
        return chains
