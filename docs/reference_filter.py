"""Prints a public header as the API reference should show it, with its line numbers unchanged.

Usage: reference_filter.py HEADER

It relies on clang-format, which indents the members of a class by two spaces.
"""

import re
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent

# The start of a member function's declaration, and its name.
FUNCTION = r"^(  (?![ /:])[^(){};=\n]*?)\b(\w+)(?=\()"
TAKES_INTERNAL_TYPE = re.compile(FUNCTION + r"(?=\([^(){};=]*\bImpl::)", re.MULTILINE)
# The base clause of a class that derives from one in Impl::Bases, the name of that base, and the class's body.
DERIVED = re.compile(r"(: public Impl::Bases::(\w+)[^{]*)\{(.*?)^\};", re.MULTILINE | re.DOTALL)
# A member with the comment before it. Its last line has ended a declaration or closed a body.
MEMBER = re.compile(r"(?:.*\n)*?  (?:\}|[^ /].*[;}](?: +//.*)?)\n")
ENUMERATION = re.compile(r"\benum\b[\w\s:]*\{\n?((?://.*\n|[^}])*)\};")
EMPTY_TYPE = re.compile(r"\b((?:struct|class) \w+[^{};()/]*)\{\};")


def function_names(code: str) -> set[str]:
    return {name for _, name in re.findall(FUNCTION, code, re.MULTILINE)}


def public_members(base: str) -> list[str]:
    """The public members of a class in Impl::Bases, and those that it inherits."""
    definition = re.compile(rf"^class {base}\b(?:\s*: public (\w+))?[^{{;]*\{{(.*?)^\}};", re.MULTILINE | re.DOTALL)
    for folder in ("core", "formats", "kernels", "solvers"):
        for header in (ROOT / folder).glob("**/impl/*.hpp"):
            text = header.read_text()
            if "namespace Bases" in text and (found := definition.search(text)):
                sections = re.findall(r"^ public:\n(.*?)(?=^ \w+:$|\Z)", found[2], re.MULTILINE | re.DOTALL)
                return (public_members(found[1]) if found[1] else []) + MEMBER.findall("".join(sections))
    sys.exit(f"There is no class {base} in a namespace Bases.")


def on_one_line(member: str) -> str:
    member = re.sub(r"\n  ///(?!<)", "", member.lstrip("\n"))
    member = re.sub(r"///(<?)(.*)", r"/**\1\2 */", member)
    return " ".join(re.sub(r"//.*", "", member).split())


def with_inherited_members(derived: re.Match[str]) -> str:
    clause, base, body = derived.groups()
    own = function_names(body)
    inherited = [on_one_line(member) for member in public_members(base) if not function_names(member) & own]
    return "\n" * clause.count("\n") + "{" + body + "public: " + " ".join(inherited) + " };"


def with_enumerators_checked(enumeration: re.Match[str]) -> str:
    """Doxygen 1.9.4 overlooks an enumerator with no comment, so a variable with none is declared in its name."""
    bare = []
    lines = enumeration[1].splitlines()
    for before, line in zip(["", *lines], lines):
        if "///<" not in line and not re.match(r" */// ", before):
            bare += re.findall(r"(?:^|,) *([A-Za-z_]\w*)", line.partition("//")[0])
    return enumeration[0] + "".join(f" enumerator {name};" for name in bare)


def for_doxygen(text: str) -> str:
    text = DERIVED.sub(with_inherited_members, text)
    text = ENUMERATION.sub(with_enumerators_checked, text)
    # Doxygen asks for a comment only on a type that has a member.
    text = EMPTY_TYPE.sub(r"\1{ private: int unused; };", text)
    # The Doxyfile hides the names that begin with impl_.
    text = TAKES_INTERNAL_TYPE.sub(r"\1impl_\2", text)
    # Doxygen asks for comments on macros and global names only in a file that has a comment of its own.
    return text + "/// \\file\n"


if __name__ == "__main__":
    sys.stdout.write(for_doxygen(Path(sys.argv[1]).read_text()))
