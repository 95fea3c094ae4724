"""The API reference covers every public header, hides what is internal, and refuses an undocumented name."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from tree import ROOT, Tree

# Each name that begins with `bare` must be reported, and no other.
CONTROL = """#pragma once

#define bare_macro 1

void bare_global();

namespace Lamina {

void bare_function();

struct bare_type {};

/// An enumeration.
enum class Documented {
  first,  ///< an enumerator
  /// Another one.
  second,
  bare_enumerator
};

/// An enumeration on one line.
enum class Short { bare_first, bare_second = 2 };

/// A class.
class Control : public Impl::Bases::ControlBase {
 public:
  using bare_alias = int;
  int bare_variable;
  void bare_member();
  Impl::Index bare_with_internal_result(int argument = Impl::zero);

  explicit Control(const Impl::Source& source);
  void takes_internal(int argument, Impl::Index index);
  void impl_member();

 private:
  void private_member();
};

namespace Impl {
void internal_function();
}

}  // namespace Lamina
"""

CONTROL_BASE = """namespace Lamina::Impl {
namespace Bases {
class ControlBase {
 public:
  /// A member.
  void documented() {}
  void bare_inherited() {}

 protected:
  void protected_member() {}
};
}
}
"""


class Reference(unittest.TestCase):
    """Doxygen runs once, on a copy of the library with the controls added. .ci/run runs it on the library itself."""

    tree = Tree.read()
    html: Path
    result: subprocess.CompletedProcess[str]

    @classmethod
    def setUpClass(cls) -> None:
        temporary = tempfile.TemporaryDirectory()
        cls.addClassCleanup(temporary.cleanup)
        copy = Path(temporary.name)
        texts = {path: cls.tree.texts[path] for path in cls.tree.library}
        texts |= {"core/Lamina_Control.hpp": CONTROL, "core/impl/Lamina_ControlBase.hpp": CONTROL_BASE}
        for path, text in texts.items():
            (copy / path).parent.mkdir(parents=True, exist_ok=True)
            (copy / path).write_text(text)
        shutil.copytree(ROOT / "docs", copy / "docs")
        # The filter is to run on this Python.
        environment = {**os.environ, "PATH": os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])}
        cls.result = subprocess.run([os.environ["LAMINA_DOXYGEN"], "docs/Doxyfile"], cwd=copy, env=environment,
                                    text=True, capture_output=True)
        cls.html = copy / "build-reference" / "html"

    def test_undocumented_names_fail(self) -> None:
        self.assertNotEqual(self.result.returncode, 0)
        complaints = [line for line in self.result.stderr.splitlines() if "Lamina_Control.hpp" in line]
        for name in re.findall(r"bare_\w+", CONTROL + CONTROL_BASE):
            with self.subTest(name):
                self.assertIn(name, "\n".join(complaints))
        self.assertEqual([line for line in complaints if "bare_" not in line], [])

    def test_every_public_header_is_read(self) -> None:
        files = (self.html / "files.html").read_text()
        self.assertEqual([path for path in self.tree.public_headers() if f">{Path(path).name}<" not in files], [])

    def test_inherited_members_show_and_internal_ones_do_not(self) -> None:
        for name in ("CsrMatrix", "SellMatrix", "Matrix", "BtaFactor"):
            members = (self.html / f"classLamina_1_1{name}-members.html").read_text()
            for member in ("value_type", "rows", "bytes"):
                self.assertEqual(members.count(f">{member}</a>"), 1, f"{name}::{member}")
        pages = self.html.glob("*.html")
        self.assertEqual([page.name for page in pages if re.search(r"impl_\w", page.read_text())], [])
