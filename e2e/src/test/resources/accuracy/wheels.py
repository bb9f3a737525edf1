"""Packs this interpreter's installed packages as wheels, in a package index under the directory given."""
import importlib.metadata
import pathlib
import re
import sys
import zipfile

for package in importlib.metadata.distributions():
    tag = re.search(r"^Tag: (.*py3.*|cp3.*)$", package.read_text("WHEEL") or "", re.M)
    if not tag:
        continue
    name = re.sub(r"[-_.]+", "-", package.name).lower()
    folder = pathlib.Path(sys.argv[1], name)
    folder.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(folder / f"{name.replace('-', '_')}-{package.version}-{tag[1]}.whl", "w") as wheel:
        files = [file for file in package.files or [] if ".." not in file.parts and file.suffix != ".pyc" and file.name not in ("RECORD", "direct_url.json")]
        for file in files:
            wheel.write(file.locate(), str(file))
        record = next(file for file in files if file.name == "WHEEL").with_name("RECORD")
        wheel.writestr(str(record), "".join(f'"{file}",,\n' for file in [*files, record]))
