"""Turns the C++ blocks of Markdown pages into source files, whose errors name the page and the line.

Usage: extract.py FOLDER PAGE...

A block that defines main is a whole program, and becomes NAME.cpp. If the page's next block is marked `text`, it is
what the program must print, and becomes NAME.txt. The names of the programs are printed as a CMake list.

All other blocks go into fragments.cpp, as the body of one function for each page. A block sees the names of the page's
earlier blocks, and those of Context.hpp.
"""

import re
import sys
from dataclasses import dataclass
from pathlib import Path

# A fragment with one of these words is compiled only where the macro is defined.
NEEDS = {"MPI_": "LAMINA_HAS_MPI", "Petsc": "LAMINA_HAS_PETSC"}

FENCED = re.compile(r"^ *```(\S*)[^\n]*\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
INCLUDE = re.compile(r"^ *#include.*$", re.MULTILINE)


@dataclass
class Block:
    page: Path
    line: int
    language: str
    text: str

    def is_program(self) -> bool:
        return "int main(" in self.text

    def in_place(self, code: str) -> str:
        """Code that the compiler takes to begin at this block's first line."""
        return f'#line {self.line} "{self.page}"\n{code}'

    def where_possible(self, code: str) -> str:
        needs = [f"defined({macro})" for word, macro in NEEDS.items() if word in self.text]
        return f"#if {' && '.join(needs) or 1}\n{self.in_place(code)}\n#endif\n"


def read_blocks(page: Path) -> list[Block]:
    text = page.read_text(encoding="utf-8")
    blocks = [Block(page, text.count("\n", 0, m.start(2)) + 1, m[1], m[2]) for m in FENCED.finditer(text)]
    if len(re.findall(r"^ *```", text, re.MULTILINE)) != 2 * len(blocks):
        sys.exit(f"{page}: a block of code is not closed")
    for block in blocks:
        if block.language not in ("cpp", "cmake", "sh", "text"):
            sys.exit(f"{page}:{block.line - 1}: mark this block as cpp, cmake, sh or text")
    return blocks


def write_if_changed(path: Path, text: str) -> None:
    if not path.exists() or path.read_text(encoding="utf-8") != text:
        path.write_text(text, encoding="utf-8")


def write_programs(folder: Path, blocks: list[Block]) -> list[str]:
    names: list[str] = []
    for place, block in enumerate(blocks):
        if block.language != "cpp" or not block.is_program():
            continue
        name = block.page.stem + (f".{len(names) + 1}" if names else "")
        output = "".join(after.text for after in blocks[place + 1:place + 2] if after.language == "text")
        write_if_changed(folder / f"{name}.cpp", block.in_place(block.text))
        write_if_changed(folder / f"{name}.txt", output)
        names.append(name)
    return names


def join_fragments(pages: list[list[Block]]) -> str:
    includes = '#include "Context.hpp"\n'
    functions = ""
    for number, blocks in enumerate(pages):
        fragments = [block for block in blocks if block.language == "cpp" and not block.is_program()]
        functions += f"int page_{number}() {{\n"
        for block in fragments:
            includes += block.where_possible("\n".join(s if INCLUDE.match(s) else "" for s in block.text.split("\n")))
            functions += "{\n" + block.where_possible(INCLUDE.sub("", block.text))
        functions += "}" * len(fragments) + "\nreturn 0;\n}\n"
    return f"{includes}namespace Context {{\n{functions}}}\n"


def main() -> None:
    folder = Path(sys.argv[1])
    pages = [read_blocks(Path(page)) for page in sys.argv[2:]]
    write_if_changed(folder / "fragments.cpp", join_fragments(pages))
    names = [name for blocks in pages for name in write_programs(folder, blocks)]
    # With nothing to compile or to compare, the tests of the manual would pass whatever it says.
    if not any(block.language == "cpp" and not block.is_program() for blocks in pages for block in blocks):
        sys.exit("no page has a fragment of C++")
    if not any((folder / f"{name}.txt").stat().st_size > 0 for name in names):
        sys.exit("no page has a whole program that is followed by its output")
    print(";".join(names), end="")


if __name__ == "__main__":
    main()
