"""Weka's ARFF, and KEEL's variant of it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import islice

from evorules.data.attributes import Kind
from evorules.data.reading.cells import Chunk, NumberedRow, RawTable, Request, chunks_of
from evorules.data.reading.messages import counted, notice, quoted
from evorules.data.reading.names import NameIndex, column_names
from evorules.data.reading.text import Lines
from evorules.errors import InputError
from evorules.limits import check_limit

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"({_QUOTED}|[^\s{{]+)\s*(.*)")
_VALUE = re.compile(rf"""\s*+({_QUOTED}|(?!['"])[^,]*+)\s*+(,|$)""")
_SPARSE_VALUE = re.compile(r"\s*+([0-9]{1,9})\s" + _VALUE.pattern)
_BEFORE_COMMENT = re.compile(rf"(?:{_QUOTED}|[^%\s]|\s(?!%)|(?<=\S)%)*+")
_WEIGHT = re.compile(r",\s*+\{\s*+[\d.]++\s*+\}$")
_NEEDS_CARE = re.compile(r"""['"{%]""")
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_MISSING = {"?", "<null>", ""}
_JAVA_DATE_FIELDS = {
    **{"yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m"},
    **{"dd": "%d", "d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "a": "%p"},
    **{"mm": "%M", "ss": "%S", "SSS": "%f", "EEEE": "%A", "EEE": "%a"},
    **{"Z": "%z", "X": "%z", "XXX": "%z", "z": "%Z"},
}


@dataclass(frozen=True)
class _Attribute:
    name: str
    kind: Kind
    # What a sparse row means by leaving it out.
    zero: str | None
    values: frozenset[str] | None = None
    date_format: str | None = None


def is_arff(lines: Lines) -> bool:
    """Whether the first line that is not a comment is a declaration."""
    seen = 0
    while lines.wait(seen + 1):
        for line in islice(lines.at_hand(), seen, None):
            if line.strip() and not line.lstrip().startswith("%"):
                return line.lstrip().lower().startswith(("@relation", "@attribute"))
        seen = len(lines.at_hand())
    return False


def open_arff(lines: Lines, request: Request) -> RawTable:
    attributes, roles = _read_header(lines)
    names = column_names([attribute.name for attribute in attributes])
    table = RawTable(
        names,
        _chunks(lines, attributes, request),
        format="KEEL" if roles else "ARFF",
        kinds={position: attribute.kind for position, attribute in enumerate(attributes)},
    )
    index = NameIndex(names)
    positions = {role: [index.get(name) for name in listed] for role, listed in roles.items()}
    if any(None in found for found in positions.values()):
        raise InputError("@inputs or @outputs names an attribute that the file does not declare.")
    if outputs := positions.get("@output"):
        table.target = outputs[0]
    if inputs := positions.get("@input"):
        table.unused = set(range(len(names))).difference(inputs, [table.target])
    return table


def _read_header(lines: Lines) -> tuple[list[_Attribute], dict[str, list[str]]]:
    attributes: list[_Attribute] = []
    roles: dict[str, list[str]] = {}
    for line in lines:
        keyword, rest = [*_without_comment(line).split(maxsplit=1), "", ""][:2]
        try:
            match keyword.lower().removesuffix("s"):
                case "@attribute":
                    attributes.append(_declaration(rest))
                case "@input" | "@output" as role:
                    roles[role] = [name for name in _values(rest) if name]
                case "@data" if attributes:
                    return attributes, roles
                case other if other not in ("", "@relation"):
                    raise ValueError(f"expected @attribute or, after them, @data: {quoted(line)}")
        except ValueError as problem:
            raise InputError(f"Line {lines.number:,}: {problem}.") from None
        check_limit("columns", len(attributes))
    raise InputError("The file ends before its @data line.")


def _declaration(text: str) -> _Attribute:
    parts = _ATTRIBUTE.fullmatch(text)
    name, definition = (_unquote(parts[1]), parts[2]) if parts else (text, "")
    if definition.startswith("{") and definition.endswith("}"):
        values = [value for value in _values(definition[1:-1]) if value is not None]
        return _Attribute(name, "category", values[0] if values else None, frozenset(values))
    if re.match(r"(numeric|real|integer)\b", definition, re.IGNORECASE):
        return _Attribute(name, "number", "0")
    if definition.lower() == "string":
        return _Attribute(name, "category", None)
    if re.match(r"date\b", definition, re.IGNORECASE):
        pattern = _unquote(definition[4:].strip())
        return _Attribute(name, "date", "1970-01-01", date_format=_strptime_format(pattern) or None)
    raise ValueError(
        f"attribute {quoted(name)} has the type {quoted(definition)}, "
        "which is not numeric, string, date or a {list, of, values}"
    )


def _strptime_format(java_pattern: str) -> str:
    def translate(match: re.Match[str]) -> str:
        if match[0].startswith("'"):
            return match[0].strip("'")
        if match[0] not in _JAVA_DATE_FIELDS:
            raise ValueError(f"cannot read {quoted(match[0])} in the date format")
        return _JAVA_DATE_FIELDS[match[0]]

    return re.sub(r"'[^']*'|([A-Za-z])\1*", translate, java_pattern.replace("%", "%%"))


def _without_comment(line: str) -> str:
    code = _BEFORE_COMMENT.match(line)
    return code[0].strip() if code else ""


def _unquote(token: str) -> str:
    if token[:1] not in ("'", '"'):
        return token.strip()
    return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])


def _cell(token: str) -> str | None:
    """A question mark is missing only without quotes."""
    return None if token.strip() in _MISSING else _unquote(token)


def _matches(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    """Consecutive matches that cover the text, each ending at a comma."""
    position = 0
    while match := pattern.match(text, position):
        yield match
        if not match[0].endswith(","):
            return
        position = match.end()
    raise ValueError(f"cannot read the value at {quoted(text[position:])}")


def _values(text: str) -> list[str | None]:
    return [_cell(match[1]) for match in _matches(_VALUE, text)]


def _chunks(lines: Lines, attributes: list[_Attribute], request: Request) -> Iterator[Chunk]:
    parser = _RowParser(attributes)

    def rows_at_hand() -> Iterator[NumberedRow]:
        for line in islice(lines, len(lines.at_hand())):
            try:
                if row := parser.parse(line):
                    yield lines.number, row
            except (ValueError, re.error) as problem:
                request.on_malformed(f"Line {lines.number:,}: {problem}.")

    while lines.wait():
        yield from chunks_of(rows_at_hand(), len(attributes))
    if parser.n_weighted:
        notice(f"Ignored the weights of {counted(parser.n_weighted, 'row')}.")


class _RowParser:
    def __init__(self, attributes: list[_Attribute]) -> None:
        self.n_weighted = 0
        self._attributes = attributes
        self._zeros = [attribute.zero for attribute in attributes]
        self._to_check = [p for p, attribute in enumerate(attributes) if attribute.kind != "number"]

    def parse(self, line: str) -> list[str | None]:
        """The cells of a line. A blank line or a comment has none."""
        if needs_care := _NEEDS_CARE.search(line):
            line, weighted = _WEIGHT.subn("", _without_comment(line))
            self.n_weighted += weighted
        if not line.strip():
            return []
        if line.startswith("{"):
            return self._sparse(line)
        if needs_care:
            row = _values(line)
        else:
            # Weka also takes tabs or spaces between values.
            cells = line.split("," if "," in line or len(self._zeros) == 1 else None)
            row = [None if cell in _MISSING else cell for cell in map(str.strip, cells)]
        if len(row) == len(self._zeros) + 1 and line.rstrip().endswith(","):
            row.pop()
        if len(row) != len(self._zeros):
            raise ValueError(f"{counted(len(row), 'value')} for {len(self._zeros):,} attributes")
        for position in self._to_check:
            row[position] = self._checked(position, row[position])
        return row

    def _sparse(self, line: str) -> list[str | None]:
        if not line.endswith("}"):
            raise ValueError("a sparse row lacks its closing brace")
        row = self._zeros.copy()
        for match in _matches(_SPARSE_VALUE, line[1:-1]) if line[1:-1].strip() else ():
            position = int(match[1])
            if position >= len(row):
                raise ValueError(f"index {position} is beyond the {len(row):,} attributes")
            row[position] = self._checked(position, _cell(match[2]))
        return row

    def _checked(self, position: int, cell: str | None) -> str | None:
        attribute = self._attributes[position]
        if cell is None:
            return None
        if attribute.values is not None and cell not in attribute.values:
            raise ValueError(f"{quoted(cell)} is not a declared value of {quoted(attribute.name)}")
        if attribute.date_format:
            return datetime.strptime(cell, attribute.date_format).isoformat()
        return cell
