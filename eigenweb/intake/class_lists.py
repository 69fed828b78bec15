"""A list of students as a table, with first guesses at it that the teacher can overrule."""

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

from eigenweb.errors import BadInputError
from eigenweb.intake.text_tables import Rows

ENCODINGS = {
    "cp1252": "Western European",
    "cp1250": "Central European",
    "cp1254": "Turkish",
    "cp1257": "Baltic",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "gb18030": "Simplified Chinese",
    "big5": "Traditional Chinese",
    "cp932": "Japanese",
    "cp949": "Korean",
    "mac_roman": "Old Mac",
}
# A heading with any other word is not guessed to be a name or an ID: "Phone number", "Parent name".
_NAME = (
    "name names student students full first last given family surname firstname lastname nom "
    "prénom nombre apellido apellidos nome naam vorname nachname imię nazwisko имя фамилия "
    "姓名 氏名"
)
_ID = (
    "id no number email e mail address login user username sis matricule matrikelnummer indeks "
    "学号 番号"
)
_NO_STUDENT = [
    {"date"},
    {"points"},
    {"points", "possible"},
    {"test", "student"},
    {"class", "average"},
]


class Person(NamedTuple):
    name: str
    cells: dict[str, str]  # of the ticked columns, by heading


@dataclass
class ClassList:
    """Columns count from 1, and rows by their line in the file."""

    name: str
    encoding: str
    rows: dict[int, list[str]]
    heading_line: int  # 0 if it has no headings
    names: list[int]
    ids: list[int]
    lines: list[int]  # of the students

    @property
    def headings(self) -> list[str]:
        width = max(map(len, self.rows.values()))
        given = self.rows.get(self.heading_line, ["Name"]) + [""] * width
        return [
            h if h and h not in given[:n] else f"Column {n + 1}"
            for n, h in enumerate(given[:width])
        ]

    @property
    def id_headings(self) -> list[str]:
        return [self.headings[n - 1] for n in self.ids]

    def cells(self, line: int, columns: list[int]) -> list[str]:
        return ["".join(self.rows[line][n - 1 : n]) for n in columns]

    def people(self) -> list[Person]:
        if not self.names:
            raise BadInputError("Tick the column that holds the names.")
        if not self.lines:
            raise BadInputError(f"{self.name} lists nobody. Give each student a line.")
        kept, headings, people, seen = (
            sorted({*self.names, *self.ids}),
            self.headings,
            [],
            dict[str, int](),
        )
        for line in self.lines:
            cells = dict(zip([headings[n - 1] for n in kept], self.cells(line, kept), strict=True))
            if (first := seen.setdefault(str(cells).casefold(), line)) != line:
                raise BadInputError(
                    f"Lines {first} and {line} of {self.name} cannot be told apart. Leave one out, "
                    "or give each student an ID."
                )
            name = " ".join(filter(None, self.cells(line, self.names)))
            # Canvas takes marks back only beside this heading, but does not read what is under it.
            section = {"Section": ""} if is_from_canvas(headings) else {}
            people.append(
                Person(
                    name or " ".join(cells.values()).strip(),
                    cells | {c: cells.get(c, t) for c, t in section.items()},
                )
            )
        return people

    def guess_columns(self) -> None:
        rows = [cells for line, cells in self.rows.items() if line > self.heading_line]
        headings = (
            self.headings
            if self.heading_line
            else [f"Column {n}" for n in range(len(self.headings))]
        )
        roles = [
            role_of(h, "".join(rows[0][n : n + 1]) if rows else "") for n, h in enumerate(headings)
        ]
        self.ids = [n for n, role in enumerate(roles, start=1) if role == "id"]
        self.names = [n for n, role in enumerate(roles, start=1) if role == "name"]
        self.names = self.names[: None if self.heading_line else 2] or [1]

    def guess_lines(self) -> None:
        self.lines = [
            line
            for line in self.rows
            if line > self.heading_line
            and any(self.cells(line, self.names + self.ids))
            and _words(" ".join(self.cells(line, self.names))) not in _NO_STUDENT
        ]


def read(data: bytes, name: str, encoding: str | None, heading_line: int | None) -> ClassList:
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11")):
        raise BadInputError(f"{name} is a workbook. Save it as CSV, or paste its cells.")
    texts = decodings(data)
    encoding = encoding if encoding in texts else max(texts, key=lambda each: _sense(texts[each]))
    table = Rows(texts[encoding].encode("utf-8-sig"), name, at_spaces=False)
    if not (rows := {line: [" ".join(cell.split()) for cell in cells] for line, cells in table}):
        raise BadInputError(f"{name} lists nobody. Give each student a line.")
    if heading_line is None:  # A title may stand above the headings.
        known = {n: sum(bool(role_of(cell)) for cell in rows[n]) for n in list(rows)[:10]}
        heading_line = max(known, key=known.__getitem__) * any(known.values())
        first, *rest = (bool(re.search(r"[\d@]", "".join(cells))) for cells in rows.values())
        heading_line = heading_line or min(rows) * (not first and bool(rest) and all(rest))
    listed = ClassList(name, encoding, rows, heading_line, [], [], [])
    listed.guess_columns()
    listed.guess_lines()
    return listed


def decodings(data: bytes) -> dict[str, str]:
    """Excel's plain CSV does not say its code page, and a few names cannot show it for sure."""
    texts = {}
    unicode = "utf_16" if data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf_8_sig"
    for encoding in (unicode, *ENCODINGS):
        with suppress(UnicodeError):
            texts[encoding] = data.decode(encoding)
    return {unicode: texts[unicode]} if unicode in texts else texts


def _sense(text: str) -> tuple[int, bool]:
    """The headings that are known, and whether no word has a sign such as £ or ¹ for a letter."""
    return len(_words(text) & _words(f"{_NAME} {_ID}")), not re.search("[£¥¯³¹¼¾][a-z]", text)


def role_of(heading: str, example: str = "") -> str | None:
    """A guess: "name", "id" or None. A column with no heading is judged by an `example` cell."""
    if heading.startswith("Column ") and example:
        is_id = "@" in example or re.fullmatch(r"[A-Za-z]{0,3}\d{3,9}", example)
        return "id" if is_id else None if re.search(r"\d", example) else "name"
    words = _words(re.sub(r"\(.*", "", heading))
    if words and words <= _words(_NAME):
        return "name"
    return "id" if words - {"address", "e"} and words <= _words(f"{_NAME} {_ID}") else None


def is_from_canvas(columns: list[str]) -> bool:
    return columns[0] in ("Student", "LastName") and {"ID", "Section"} <= set(columns)


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold()))
