"""Installs a project's dependencies with pip, at the versions of its lock file.

Poetry, PDM and Pipenv each take their index from the project, and a runtime has none of them.
pip follows the sandbox's mirror.
"""

import argparse
import json
import os
import re
import subprocess
import sys
from collections import defaultdict
from pathlib import Path

from pip._internal.models.index import PyPI

try:
    import tomllib
except ImportError:
    from pip._vendor import tomli as tomllib

# Older lists have its address from when it was in Python's own domain.
DEFAULT_URL = re.escape(PyPI.simple_url).replace("org", r"(python\.)?org")
DEFAULT_INDEX = re.compile(rf"(?m)^(-i|--index-url)[ =]*{DEFAULT_URL}/?[ \t\r]*$".encode())

# The project itself runs on the nearest Python that there is.
ALONE = ["--no-deps", "--ignore-requires-python"]


def toml(name):
    return tomllib.loads(Path(name).read_text("utf-8-sig")) if Path(name).is_file() else {}


def comparisons(written):
    """Poetry's notation as pairs of an operator and a version."""
    pairs = []
    for operator, version in re.findall(r"(\^|~=?|[<>=!]=?|) *(\d[\w.*+!-]*)", written):
        if operator not in ("^", "~"):
            pairs.append(("==" if operator in ("", "=") else operator, version))
            continue
        numbers = [int(part) for part in re.match(r"\d+(\.\d+)*", version)[0].split(".")]
        if operator == "^":
            last = next((index for index, number in enumerate(numbers) if number), len(numbers) - 1)
        else:
            last = min(1, len(numbers) - 1)
        pairs += [(">=", version), ("<", ".".join(map(str, [*numbers[:last], numbers[last] + 1])))]
    return pairs


def markers(entry):
    found = [entry["markers"]] if entry.get("markers") else []
    if entry.get("platform"):
        found.append(f'sys_platform == "{entry["platform"]}"')
    if entry.get("sys_platform"):
        found.append(f'sys_platform {entry["sys_platform"]}')
    choices = [
        " and ".join(f'python_version {operator} "{version}"' for operator, version in comparisons(choice))
        for choice in entry.get("python", "").split("||")
    ]
    if all(choices):
        found.append(" or ".join(choices))
    return " ; " + " and ".join(f"({each})" for each in found) if found else ""


def requirements(table, optional=False):
    """Lines for pip, from a table of Poetry or Pipenv."""
    for name, written in table.items():
        for entry in written if isinstance(written, list) else [written]:
            entry = {"version": entry} if isinstance(entry, str) else entry
            if name == "python" or (entry.get("optional") and not optional):
                continue
            extras = f'[{",".join(entry["extras"])}]' if entry.get("extras") else ""
            if "path" in entry:
                yield ("-e " if entry.get("develop") or entry.get("editable") else "") + "./" + entry["path"] + extras
                continue
            if "git" in entry:
                revision = next((f"@{entry[key]}" for key in ("ref", "rev", "tag", "branch") if key in entry), "")
                folder = f'#subdirectory={entry["subdirectory"]}' if "subdirectory" in entry else ""
                wanted = f' @ git+{re.sub(r"^git[+]", "", entry["git"])}{revision}{folder}'
            elif "url" in entry or "file" in entry:
                wanted = f' @ {entry.get("url") or entry["file"]}'
            else:
                # pip has no notation for alternatives.
                version = entry.get("version", "")
                wanted = "" if "|" in version else ",".join(map("".join, comparisons(version)))
            yield name + extras + wanted + markers(entry)


def normal(name):
    return re.sub(r"[-_.]+", "-", name).lower()


def of_group(project, name, seen=()):
    lines = [*requirements(project.get("tool", {}).get("poetry", {}).get("group", {}).get(name, {}).get("dependencies", {}))]
    for line in [] if name in seen else project.get("dependency-groups", {}).get(name, []):
        if isinstance(line, str):
            lines += without_itself(project, line)
        else:
            lines += of_group(project, line["include-group"], (*seen, name))
    return lines


def without_itself(project, line, seen=()):
    """A line that names the project's own extras would fetch a release of the project."""
    name, extras = re.match(r" *([\w.-]*) *(?:\[(.*?)])?", line).groups("")
    if not name or normal(name) != normal(project.get("project", {}).get("name", "")):
        return [line]
    return [each for extra in re.findall(r"[\w.-]+", extras) if extra not in seen for each in of_extra(project, extra, seen)]


def of_extra(project, name, seen=()):
    poetry = project.get("tool", {}).get("poetry", {})
    wanted = {normal(each) for each in poetry.get("extras", {}).get(name, [])}
    lines = [*requirements({key: value for key, value in poetry.get("dependencies", {}).items() if normal(key) in wanted}, True)]
    for line in project.get("project", {}).get("optional-dependencies", {}).get(name, []):
        lines += without_itself(project, line, (*seen, name))
    return lines


def declared(project):
    tools = project.get("tool", {})
    poetry = tools.get("poetry", {})
    # Where [project] has dependencies, Poetry's own table only adds details to them.
    lines = list(project.get("project", {}).get("dependencies", [])) or [*requirements(poetry.get("dependencies", {}))]
    lines += requirements(poetry.get("dev-dependencies", {}))
    groups = poetry.get("group", {})
    for name in sorted({"dev", *groups}):
        if not groups.get(name, {}).get("optional"):
            lines += of_group(project, name)
    for group in tools.get("pdm", {}).get("dev-dependencies", {}).values():
        lines += group
    return [line.replace("/${PROJECT_ROOT}", str(Path.cwd())) for line in lines]


def locked():
    """Constraints, from the lock file of Poetry or PDM. One that needs a marker and has none is left out."""
    versions = defaultdict(dict)
    for package in toml("poetry.lock").get("package", []) + toml("pdm.lock").get("package", []):
        from_index = package.get("source", {}).get("type", "legacy") == "legacy"
        if from_index and not package.keys() & {"git", "path", "url"}:
            versions[package["name"]][package["version"]] = package.get("markers") or package.get("marker")
    for name, found in versions.items():
        for version, marker in found.items():
            if len(found) == 1:
                yield f"{name}=={version}"
            elif isinstance(marker, str):
                yield f"{name}=={version} ; {marker}"


def of_project():
    """The requirements that the project's own files declare."""
    project = toml("pyproject.toml")
    lines = declared(project)
    if Path("Pipfile").is_file() and not any(Path(name).is_file() for name in ("poetry.lock", "pdm.lock")):
        if Path("Pipfile.lock").is_file():
            lock = json.loads(Path("Pipfile.lock").read_text("utf-8-sig"))
            lines = [*requirements({**lock.get("develop", {}), **lock.get("default", {})})]
        else:
            pipfile = toml("Pipfile")
            lines = [*requirements({**pipfile.get("dev-packages", {}), **pipfile.get("packages", {})})]
    # Only its build backend knows the dependencies of such a project.
    dynamic = "dependencies" in project.get("project", {}).get("dynamic", []) and "poetry" not in project.get("tool", {})
    by_setup = "dependencies" not in project.get("project", {}) and any(
        Path(name).is_file() and "install_requires" in Path(name).read_text("latin-1") for name in ("setup.py", "setup.cfg")
    )
    return lines + ["-e ."] * (dynamic or by_setup)


def pip(*arguments):
    return subprocess.call([sys.executable, "-m", "pip", "install", *arguments])


def install(lines, constraints):
    Path(".venv/needed.txt").write_text("\n".join(lines) + "\n", "utf-8")
    Path(".venv/locked.txt").write_text("\n".join(constraints) + "\n", "utf-8")
    return pip("-r", ".venv/needed.txt", "-c", ".venv/locked.txt")


def install_lists(files):
    """Pipenv and pip-compile write pip's default index into a list, where it would override the mirror."""
    names, copies = [], []
    for file in map(Path, files):
        kept, dropped = DEFAULT_INDEX.subn(b"", file.read_bytes() if file.is_file() else b"")
        if dropped:
            # Beside the list, since it names other lists from where it is.
            file = file.with_name(".postern-" + file.name)
            file.write_bytes(kept)
            copies.append(file)
        names += ["-r", str(file)]
    status = pip(*names)
    for copy in copies:
        copy.unlink()
    return status


def asks_for(tool, release, text):
    return any(int(major) >= release for major in re.findall(tool + r'(?:[ "=>~^]+|"\s+version = ")(\d+)', text))


def hold_back_build_tools():
    """An old release that has no wheel would take the latest of these to build with."""
    names = ["pyproject.toml", "poetry.lock", "pdm.lock", "Pipfile.lock", *Path().glob("*requirements*.txt"), *Path().glob("requirements/*.txt")]
    text = "".join(Path(name).read_text("latin-1") for name in names if Path(name).is_file()).lower()
    limits = [f"{tool}<{limit}\n" for tool, limit in (("setuptools", 81), ("cython", 3)) if not asks_for(tool, limit, text)]
    file = Path(".venv/build-tools.txt").resolve()
    file.write_text("".join(limits))
    os.environ["PIP_CONSTRAINT"] = f'{os.environ.get("PIP_CONSTRAINT", "")} {file.as_uri()}'.strip()


def install_optional(given, project):
    """An application that needs one of these says so as it starts, and another may run without."""
    wanted = [(name, of_extra(project, name) or [f"-e .[{name}]"]) for name in given.extras]
    wanted += [(name, of_group(project, name)) for name in given.groups]
    wanted += [(name, [name]) for name in given.drivers]
    for name, lines in wanted:
        # What is installed stays at its version.
        frozen = subprocess.check_output([sys.executable, "-m", "pip", "freeze", "--exclude-editable"], text=True)
        if lines and install(lines, [*locked()] or re.findall(r"(?m)^[\w.-]+==.*", frozen)) != 0:
            print(f"The optional dependencies named {name} could not be installed.", flush=True)


def main():
    parser = argparse.ArgumentParser("postern-pip")
    parser.add_argument("-r", dest="files", action="append", default=[])
    parser.add_argument("--project", action="store_true")
    parser.add_argument("packages", nargs="*")
    parser.add_argument("--try-extra", dest="extras", action="append", default=[])
    parser.add_argument("--try-group", dest="groups", action="append", default=[])
    parser.add_argument("--try-package", dest="drivers", action="append", default=[])
    parser.add_argument("--old-builds", action="store_true", help=argparse.SUPPRESS)
    given = parser.parse_args()
    if given.old_builds:
        hold_back_build_tools()
    lines = [] if given.files else of_project()
    if given.files:
        status = install_lists(given.files)
    else:
        status = install(lines, [*locked()]) if lines else 0
    if status != 0:
        return status

    project = toml("pyproject.toml")
    is_package = "build-system" in project and project.get("tool", {}).get("poetry", {}).get("package-mode", True)
    if given.project and "-e ." not in lines:
        # A list beside a package may hold only some of what the package needs.
        status = pip(*([] if given.files else ALONE), "-e", ".")
        if status != 0:
            return status
    elif is_package and not given.files and "-e ." not in lines and pip(*ALONE, "-e", ".") != 0:
        print("The project itself could not be installed as a package. It runs from its directory.")
    install_optional(given, project)
    return pip(*given.packages) if given.packages else 0


sys.exit(main())
