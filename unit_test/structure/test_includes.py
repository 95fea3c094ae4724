"""The rules for includes. Each test shows its rule a small tree that breaks it, and then the repository."""

import unittest
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import Optional

from tree import LAYERS, PROGRAM_FOLDERS, UMBRELLAS, Tree, in_library, top_folder

TEST_SWITCHES = "core/impl/Lamina_TestSwitches.hpp"


def layer_of(path: str) -> Optional[int]:
    if path in UMBRELLAS:
        return len(LAYERS)
    return next((number for number, layer in enumerate(LAYERS) if path.startswith(layer + "/")), None)


def includes_of_later_layers(tree: Tree) -> Iterator[str]:
    for path in tree.library:
        own = layer_of(path)
        if own is None:
            yield f"{path} is in no layer; add its folder to LAYERS"
            continue
        for other in tree.included(path):
            theirs = layer_of(other)
            if other in tree.texts and (theirs is None or theirs > own):
                yield f"{path} -> {other}"


def includes_not_from_the_root(tree: Tree) -> Iterator[str]:
    for path in tree.library:
        for name in tree.includes[path]:
            is_ours = PurePosixPath(name).name.startswith("Lamina") or tree.resolve(path, name) in tree.texts
            if is_ours and name not in tree.texts:
                yield f"{path} -> {name}"


def kokkos_in_tuned_kernels(tree: Tree) -> Iterator[str]:
    for path in tree.library:
        if "/impl/cuda/" in path or "/impl/simd/" in path:
            for name, chain in tree.reached(path).items():
                if PurePosixPath(name).name.startswith("Kokkos"):
                    yield chain


def switches_in_installed_headers(tree: Tree) -> Iterator[str]:
    for path in tree.library:
        if path.endswith(".hpp") and (chain := tree.reached(path).get(TEST_SWITCHES)):
            yield chain


def library_headers_in_programs(tree: Tree) -> Iterator[str]:
    for path in tree.includes:
        if top_folder(path) in PROGRAM_FOLDERS:
            yield from (f"{path} -> {name}" for name in tree.included(path)
                        if in_library(name) and name not in UMBRELLAS)


class Includes(unittest.TestCase):
    repository = Tree.read()
    maxDiff = None

    def check(self, rule: Callable[[Tree], Iterator[str]], control: dict[str, str], faults: list[str]) -> None:
        """`control` gives the names that each file of a small tree includes, and `faults` what the rule must find."""
        texts = {path: "".join(f'#include "{name}"\n' for name in names.split()) for path, names in control.items()}
        self.assertCountEqual(rule(Tree(texts)), faults)
        if found := list(rule(self.repository)):
            self.fail("\n".join([rule.__name__.replace("_", " ") + ":", *found]))

    def test_the_repository_is_read(self) -> None:
        self.assertIn("Kokkos_Core.hpp", self.repository.reached("Lamina.hpp"))
        self.assertIn("core/Lamina_Error.hpp", self.repository.reached("example/lamina_cg.cpp"))
        self.assertIn(TEST_SWITCHES, self.repository.library)
        for part in ("/impl/cuda/", "/impl/simd/"):
            self.assertTrue(any(part in path for path in self.repository.library), part)

    def test_each_umbrella_header_gives_the_version(self) -> None:
        for umbrella in UMBRELLAS:
            self.assertIn("core/Lamina_Version.hpp", self.repository.reached(umbrella))

    def test_includes_point_to_earlier_layers(self) -> None:
        self.check(includes_of_later_layers, {
            "Lamina.hpp": "kernels/bta/D.hpp",
            "core/A.hpp": "formats/B.hpp vector",
            "formats/B.hpp": "core/A.hpp Lamina.hpp",
            "kernels/dense/C.hpp": "formats/B.hpp kernels/bta/D.hpp",
            "kernels/bta/D.hpp": "kernels/dense/C.hpp support/F.hpp",
            "kernels/new/E.hpp": "",
            "support/F.hpp": "",
        }, [
            "core/A.hpp -> formats/B.hpp",
            "formats/B.hpp -> Lamina.hpp",
            "kernels/dense/C.hpp -> kernels/bta/D.hpp",
            "kernels/bta/D.hpp -> support/F.hpp",
            "kernels/new/E.hpp is in no layer; add its folder to LAYERS",
        ])

    def test_includes_name_their_path_from_the_root(self) -> None:
        self.check(includes_not_from_the_root, {
            "core/A.hpp": "core/impl/B.hpp impl/B.hpp vector",
            "core/impl/B.hpp": "../A.hpp Lamina_Elsewhere.hpp",
        }, ["core/A.hpp -> impl/B.hpp", "core/impl/B.hpp -> ../A.hpp", "core/impl/B.hpp -> Lamina_Elsewhere.hpp"])

    def test_tuned_kernels_reach_no_kokkos_header(self) -> None:
        self.check(kokkos_in_tuned_kernels, {
            "core/A.hpp": "Kokkos_Core.hpp",
            "core/impl/cuda/B.cu": "core/A.hpp",
            "core/impl/simd/C.hpp": "impl/Kokkos_Error.hpp immintrin.h",
        }, ["core/impl/cuda/B.cu -> core/A.hpp -> Kokkos_Core.hpp", "core/impl/simd/C.hpp -> impl/Kokkos_Error.hpp"])

    def test_installed_headers_reach_no_test_switches(self) -> None:
        self.check(switches_in_installed_headers, {
            TEST_SWITCHES: "",
            "core/impl/A.hpp": "core/impl/B.cuh",
            "core/impl/B.cuh": TEST_SWITCHES,
            "core/impl/C.cpp": TEST_SWITCHES,
        }, [f"core/impl/A.hpp -> core/impl/B.cuh -> {TEST_SWITCHES}"])

    def test_programs_include_only_the_umbrella_headers(self) -> None:
        self.check(library_headers_in_programs, {
            "Lamina.hpp": "core/A.hpp",
            "core/A.hpp": "",
            "example/B.cpp": "Lamina.hpp core/A.hpp",
            "perf_test/C.cpp": "../core/A.hpp",
            "support/D.hpp": "core/A.hpp",
        }, ["example/B.cpp -> core/A.hpp", "perf_test/C.cpp -> core/A.hpp", "support/D.hpp -> core/A.hpp"])
