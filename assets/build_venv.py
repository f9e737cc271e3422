"""Builds a lane's virtualenv: build_venv.py TARGET CHECKOUT LANE --sources FOLDER... --declarations FILE...

Run by the interpreter that the user works with. The new virtualenv can import that interpreter's packages, so it
works offline, but it installs only into itself, and every editable install of the checkout leads into the lane.
If there are declarations, it is lent only the packages that they name, what those need, and the tools of checks.
"""

import argparse
import importlib.metadata
import importlib.util
import os
import re
import shlex
import sys
import venv
from pathlib import Path

# Projects often leave these to the developer's machine.
TOOLS = re.compile(r"(pip|setuptools|wheel|uv|poetry|pipenv|pytest|coverage|ruff|mypy|flake8|pylint|black|isort|pyright|tox|nox|pre-commit|types)(-|$)|.*-stubs$")
REQUIREMENT = re.compile(r"(\w[\w.-]*) ?(?:\[([^]\n]*)\])?")

parser = argparse.ArgumentParser()
parser.add_argument("places", nargs=3)
parser.add_argument("--sources", nargs="*")
parser.add_argument("--declarations", nargs="*", type=Path)
arguments = parser.parse_args()
target, checkout, lane = arguments.places
lane_in_code = re.sub(r"""(['"\\])""", r"\\\1", lane)
python = Path(target, "bin", "python")
lenders = [Path(entry) for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))]


def in_lane(text, lane=lane):
    def replace(match):
        # The lender may itself lie in the checkout, and stays where it is.
        is_lender = sys.prefix.startswith(checkout + "/") and text.startswith(sys.prefix + "/", match.start())
        return match[0] if is_lender else lane

    return re.sub(re.escape(checkout) + r"""(?=[/'"]|$)""", replace, text)


def normalize(name):
    return re.sub(r"[-_.]+", "-", name or "").lower().strip()


def find_undeclared(distributions):
    """Any word of a declaration is taken for a package's name, which serves every format and errs towards lending."""
    if not arguments.declarations:
        return []
    # The first on the path is the one that gets imported.
    by_name = {normalize(each.metadata["Name"]): each for each in reversed(distributions)}
    text = "\n".join(file.read_text(errors="replace") for file in arguments.declarations if file.is_file())
    wanted = REQUIREMENT.findall(text.replace("\0", "")) + [(name, "") for name in by_name if TOOLS.match(name)]
    seen = set()
    while wanted:
        name, extras = wanted.pop()
        name = normalize(name)
        if name not in by_name or (name, extras) in seen:
            continue
        seen.add((name, extras))
        for requirement in by_name[name].requires or []:
            extra = re.search(r"""extra *== *['"](.*?)['"]""", requirement)
            if not extra or normalize(extra[1]) in map(normalize, extras.split(",")):
                wanted += REQUIREMENT.findall(requirement)[:1]
    declared = {name for name, _ in seen}
    return [each for each in distributions if normalize(each.metadata["Name"]) not in declared]


def list_entries(distributions):
    """What they have put at the top of their lenders."""
    return {Path(each.locate_file(file.parts[0])) for each in distributions for file in each.files or []}


def make_view(lender, number):
    """A folder of links to all in the lender that is not withheld."""
    if not undeclared:
        return lender
    view = Path(target, "lent", str(number), "site-packages")
    view.mkdir(parents=True)
    # pip takes a whole folder away when it uninstalls the last file in it.
    (view / ".keep").touch()
    for entry in lender.glob("[!.]*"):
        if entry not in withheld:
            (view / entry.name).symlink_to(entry)
    return view


def lend_packages(own):
    """A folder that a .pth file names is searched, but the .pth files in it are not read: we carry them over."""
    paths, imports = [], []
    for lender in lenders:
        for file in sorted(set(lender.glob("*.pth")) - withheld):
            for line in file.read_text(errors="replace").splitlines():
                if line.startswith(("import ", "import\t")):
                    imports.append(in_lane(line, lane_in_code))
                elif line.strip() and not line.startswith("#"):
                    paths.append(in_lane(os.path.realpath(lender / line)))
        for finder in lender.glob("_*editable*.py"):
            (own / finder.name).write_text(in_lane(finder.read_text(), lane_in_code))
    views = [str(make_view(lender, number)) for number, lender in enumerate(lenders)]
    # Named to be read last, so that whatever the lane installs comes first.
    (own / "zz-lane.pth").write_text("\n".join([*arguments.sources, *paths, *views, *imports]) + "\n")


def launcher(name, *command):
    path = python.with_name(name)
    if not os.path.lexists(path):
        path.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
        path.chmod(0o755)


def lend_programs():
    """The lender's own launchers name its interpreter, which would import the checkout's code."""
    for distribution in installed:
        for entry in distribution.entry_points:
            if entry.group == "console_scripts" and ":" in entry.value and "/" not in entry.name:
                module, function = (part.strip() for part in entry.value.split("[")[0].split(":"))
                start = f"import sys; del sys.path[0]; sys.argv[0] = {entry.name!r}"
                call = f"from {module} import {function.split('.')[0]}; sys.exit({function}())"
                launcher(entry.name, python, "-c", f"{start}; {call}")
    if sys.prefix != sys.base_prefix:
        for program in Path(sys.prefix, "bin").iterdir():
            if program.is_file() and os.access(program, os.X_OK):
                with program.open("rb") as file:
                    is_python = re.match(rb"#!.*(\n'''exec.*)?python", file.read(500))
                launcher(program.name, *([python] if is_python else []), program)


installed = list(importlib.metadata.distributions(path=list(map(str, lenders))))
undeclared = find_undeclared(installed)
withheld = list_entries(undeclared) - list_entries(each for each in installed if each not in undeclared)

# Ignored from the first moment, whatever the project's .gitignore says.
Path(target).mkdir(parents=True, exist_ok=True)
Path(target, ".gitignore").write_text("*\n")
needs_pip = not importlib.util.find_spec("pip") and bool(importlib.util.find_spec("ensurepip"))
venv.create(target, symlinks=True, with_pip=needs_pip)
lend_packages(next(Path(target).glob("lib/*/site-packages")))
lend_programs()
