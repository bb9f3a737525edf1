"""Does the work of compilemessages and of pybabel compile, since a runtime has no gettext."""

import codecs
import os
import re
import struct
from pathlib import Path

FIELD = re.compile(rb'(?m)^[ \t]*(msgctxt|msgid_plural|msgid|msgstr)(?:\[\d+\])?((?:\s*"(?:[^"\\\n]|\\.)*")+)|^#,.*\bfuzzy\b')
STRING = re.compile(rb'"((?:[^"\\\n]|\\.)*)"')


def entries(text):
    """Each entry, as its fields' lists of values."""
    entry = {}
    for field in FIELD.finditer(text):
        name = field[1] or b"fuzzy"
        if name != b"msgstr" and b"msgstr" in entry:
            yield entry
            entry = {}
        entry.setdefault(name, []).append(codecs.escape_decode(b"".join(STRING.findall(field[2] or b"")))[0])
    yield entry


def translations(text):
    for entry in entries(text):
        source = b"\0".join(entry.get(b"msgid", []) + entry.get(b"msgid_plural", []))
        # The entry with no source is the header, which names the encoding.
        if entry.get(b"msgstr", [b""])[0] and (b"fuzzy" not in entry or not source):
            yield b"\4".join([*entry.get(b"msgctxt", []), source]), b"\0".join(entry[b"msgstr"])


def catalog(pairs):
    """The .mo format: a header, the length and place of each source and then of each translation, and the strings."""
    strings = [pair[side] for side in (0, 1) for pair in pairs]
    parts = [struct.pack("<7I", 0x950412DE, 0, len(pairs), 28, 28 + 8 * len(pairs), 0, 0)]
    place = 28 + 8 * len(strings)
    for string in strings:
        parts.append(struct.pack("<2I", len(string), place))
        place += len(string) + 1
    return b"".join(parts + [string + b"\0" for string in strings])


for folder, folders, names in os.walk("."):
    folders[:] = [name for name in folders if not name.startswith(".") and name != "node_modules"]
    for file in (Path(folder, name) for name in names if name.endswith(".po")):
        if file.parent.name == "LC_MESSAGES" and file.is_file() and not os.path.lexists(file.with_suffix(".mo")):
            file.with_suffix(".mo").write_bytes(catalog(sorted(translations(file.read_bytes()))))
