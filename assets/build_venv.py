"""Builds a lane's virtualenv: build_venv.py TARGET CHECKOUT LANE [SOURCE_FOLDER...]

Run by the interpreter that the user works with. The new virtualenv can import that interpreter's packages, so it
works offline, but it installs only into itself, and every editable install of the checkout leads into the lane.
"""

import importlib.metadata
import importlib.util
import os
import re
import shlex
import sys
import venv
from pathlib import Path

target, checkout, lane, *sources = sys.argv[1:]
lane_in_code = re.sub(r"""(['"\\])""", r"\\\1", lane)
python = Path(target, "bin", "python")
lenders = [Path(entry) for entry in sys.path if entry.endswith(("site-packages", "dist-packages"))]


def in_lane(text, lane=lane):
    def replace(match):
        # The lender may itself lie in the checkout, and stays where it is.
        is_lender = sys.prefix.startswith(checkout + "/") and text.startswith(sys.prefix + "/", match.start())
        return match[0] if is_lender else lane

    return re.sub(re.escape(checkout) + r"""(?=[/'"]|$)""", replace, text)


def lend_packages(own):
    """A folder that a .pth file names is searched, but the .pth files in it are not read: we carry them over."""
    paths, imports = [], []
    for lender in lenders:
        for file in sorted(lender.glob("*.pth")):
            for line in file.read_text(errors="replace").splitlines():
                if line.startswith(("import ", "import\t")):
                    imports.append(in_lane(line, lane_in_code))
                elif line.strip() and not line.startswith("#"):
                    paths.append(in_lane(os.path.realpath(lender / line)))
        for finder in lender.glob("_*editable*.py"):
            (own / finder.name).write_text(in_lane(finder.read_text(), lane_in_code))
    # Named to be read last, so that whatever the lane installs comes first.
    (own / "zz-lane.pth").write_text("\n".join([*sources, *paths, *map(str, lenders), *imports]) + "\n")


def launcher(name, *command):
    path = python.with_name(name)
    if not os.path.lexists(path):
        path.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, command))} "$@"\n')
        path.chmod(0o755)


def lend_programs():
    """The lender's own launchers name its interpreter, which would import the checkout's code."""
    for distribution in importlib.metadata.distributions(path=list(map(str, lenders))):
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


# Ignored from the first moment, whatever the project's .gitignore says.
Path(target).mkdir(parents=True, exist_ok=True)
Path(target, ".gitignore").write_text("*\n")
needs_pip = not importlib.util.find_spec("pip") and bool(importlib.util.find_spec("ensurepip"))
venv.create(target, symlinks=True, with_pip=needs_pip)
lend_packages(next(Path(target).glob("lib/*/site-packages")))
lend_programs()
