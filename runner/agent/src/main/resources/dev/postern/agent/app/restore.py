"""Installs the modules that Python has dropped, where a project for an earlier Python imports them.

A project that says it runs on a Python without the module gets nothing: there the import is its own fault.
"""

import os
import re
import subprocess
import sys
import sysconfig
from importlib.util import find_spec
from pathlib import Path

# Each module, with the first Python 3 whose virtual environments lack it, and the package that has its code.
# Python's documentation names these packages.
DROPPED = {
    "distutils": (12, "setuptools==80.9.0"),
    "pkg_resources": (12, "setuptools==80.9.0"),
    "asyncore": (12, "pyasyncore==1.0.4"),
    "asynchat": (12, "pyasynchat==1.0.4"),
    "audioop": (13, "audioop-lts==0.2.2"),
    "cgitb": (13, "legacy-cgi==2.6.3"),
    "cgi": (13, "legacy-cgi==2.6.3"),
    "imghdr": (13, "standard-imghdr==3.13.0"),
    "pipes": (13, "standard-pipes==3.13.0"),
    "telnetlib": (13, "standard-telnetlib==3.13.0"),
}

# An indented import is usually one of several that are tried.
IMPORT = re.compile(r"^(?:from (\w+)[\w.]* import |import ([\w., ]+))", re.MULTILINE)
NOT_RUN = re.compile(r"\..*|node_modules|pip|setuptools|_distutils_hack|tests?|testing|docs?|(setup|versioneer|conftest)\.py")
VERSIONS = {
    ".python-version": r"^3\.(\d+)",
    ".tool-versions": r"^python +3\.(\d+)",
    "runtime.txt": r"^python-3\.(\d+)",
    "Dockerfile": r"^FROM .*python:3\.(\d+)",
    "Pipfile": r"^python_version *= *.3\.(\d+)",
    "pyproject.toml": r"^(?:requires-)?python *= *.(?:>=|\^|~=?|==)? *3\.(\d+)",
    "setup.cfg": r"^python_requires *= *>= *3\.(\d+)",
    "setup.py": r"python_requires *= *.>= *3\.(\d+)",
}


def read(path):
    return Path(path).read_text("latin-1") if Path(path).is_file() else ""


def declared_python():
    """The latest Python 3 that the project says it needs or runs on, or 0."""
    found = (re.findall(pattern, read(name), re.MULTILINE) for name, pattern in VERSIONS.items())
    return max((int(minor) for minors in found for minor in minors), default=0)


def imported(top):
    """The top modules that the code under a directory imports."""
    modules = set()
    for folder, folders, names in os.walk(top):
        folders[:] = [name for name in folders if not NOT_RUN.fullmatch(name)]
        for name in names:
            if name.endswith(".py") and not NOT_RUN.fullmatch(name):
                for one, several in IMPORT.findall(read(os.path.join(folder, name))):
                    modules.update(re.findall(r"(?:^|,) *(\w+)", one or several))
    return modules


def pins_setuptools():
    lists = [*Path().glob("*requirements*.txt"), *Path().glob("requirements/*.txt")]
    return any(re.search(r"^setuptools *[=>~]=", read(name), re.MULTILINE) for name in lists)


def main():
    declared = declared_python()
    missing = {module for module, (since, _) in DROPPED.items() if declared < since and not find_spec(module)}
    if pins_setuptools():
        missing -= {"distutils", "pkg_resources"}
    if missing:
        missing &= imported(".") | imported(sysconfig.get_path("purelib"))
    if not missing:
        return
    packages = sorted({DROPPED[module][1] for module in missing})
    print(f"This Python lacks {', '.join(sorted(missing))}, which earlier ones had. Installing {', '.join(packages)}.", flush=True)
    if subprocess.call([sys.executable, "-m", "pip", "install", "--no-deps", *packages]) != 0:
        print("That failed. The application can still start if it does not run the code with the import.")


main()
