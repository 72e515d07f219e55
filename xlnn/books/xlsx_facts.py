"""What the cell reader does not tell about an .xlsx file: its names, tables and formulas with no result."""

import posixpath
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from xml.etree import ElementTree

from xlnn.books.references import parse_address
from xlnn.data.cells import Area, column_index

_BYTES_AT_ONCE = 1 << 22
_CELL = re.compile(
    rb"<(?:\w+:)?c\b([^>]*)(?<!/)>\s*<(?:\w+:)?f\b([^>]*?)(?:/>|>[^<]*</[^>]*>)\s*(?:<(?:\w+:)?(v|is)>([^<]*))?"
)
_PLACE = re.compile(rb"""\br=["']([A-Z]{1,3})([0-9]{1,7})["']""")


class XlsxFacts:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._archive = archive
        self._members = {name.lower().replace("\\", "/"): name for name in archive.namelist()}
        self._main = next((part for kind, part in self._related("").values() if kind == "officeDocument"), "")

    @property
    def is_xlsx(self) -> bool:
        return self._main.endswith(".xml")

    def titles(self) -> list[str]:
        """The worksheets, without chart sheets."""
        return list(self._sheets)

    def names(self, local_too: bool = False) -> dict[str, str]:
        """What each defined name refers to. One that belongs to a sheet yields to the workbook's."""
        names = sorted(
            self._workbook.iterfind(".//{*}definedName"), key=lambda n: "localSheetId" not in n.attrib
        )
        return {n.get("name", ""): n.text or "" for n in names if local_too or "localSheetId" not in n.attrib}

    def tables(self) -> dict[str, str]:
        """Each Excel table's address, without its totals row."""
        tables = {}
        for title, sheet in self._sheets.items():
            for kind, part in self._related(sheet).values():
                if kind == "table":
                    table = self._parsed(part)
                    if address := parse_address(table.get("ref", "")):
                        area = replace(address[1], rows=address[1].rows - int(table.get("totalsRowCount", 0)))
                        tables[table.get("displayName", "")] = area.address(title)
        return tables

    def uncalculated(self, title: str) -> list[Area]:
        """The formulas with no stored result.

        A program that cannot calculate stores nothing, or else 0 for every formula and a plea to recalculate.
        """
        settings = self._workbook.find("{*}calcPr")
        may_be_zeros = settings is not None and settings.get("fullCalcOnLoad") in ("1", "true")
        missing, zeros = [], []
        for piece in self._pieces(self._sheets[title]):
            if not any(end in piece for end in (b"</f>", b"<f ", b":f>")):
                continue
            for cell, _, tag, value in _CELL.findall(piece):
                if not (value or tag == b"is" or (b'"str"' in cell and (tag or not may_be_zeros))):
                    missing.append(cell)
                elif may_be_zeros and value == b"0":
                    zeros.append(cell)
                else:
                    may_be_zeros = False
        places = map(_PLACE.search, missing + zeros if may_be_zeros else missing)
        return [Area(int(place[2]) - 1, column_index(place[1].decode())) for place in places if place]

    @cached_property
    def _workbook(self) -> ElementTree.Element:
        return self._parsed(self._main)

    @cached_property
    def _sheets(self) -> dict[str, str]:
        parts = self._related(self._main)
        return {
            sheet.get("name", ""): parts[value][1]
            for sheet in self._workbook.iterfind(".//{*}sheet")
            for key, value in sheet.attrib.items()
            if key.endswith("}id") and value and parts[value][0] == "worksheet"
        }

    def _related(self, part: str) -> dict[str, tuple[str, str]]:
        """The kind and the part that each relationship leads to."""
        folder, name = posixpath.split(part)
        path = posixpath.join(folder, "_rels", f"{name}.rels")
        return {
            item.get("Id", ""): (
                item.get("Type", "").rpartition("/")[2],
                posixpath.normpath(posixpath.join("/", folder, item.get("Target", ""))).lstrip("/"),
            )
            for item in (self._parsed(path) if path.lower() in self._members else ())
        }

    def _parsed(self, part: str) -> ElementTree.Element:
        return ElementTree.fromstring(self._archive.read(self._members[part.lower()]))

    def _pieces(self, part: str) -> Iterator[bytes]:
        """The sheet's XML, cut after whole cells."""
        rest = b""
        with self._archive.open(self._members[part.lower()]) as stream:
            while more := stream.read(_BYTES_AT_ONCE):
                text = rest + more
                end = max(text.rfind(b"</c>"), text.rfind(b":c>", -100_000), len(text) - 100_000, 0)
                yield text[:end]
                rest = text[end:]
        yield rest
