"""Knowing again the files that antseg wrote, which may lie among a source's."""

import re
import zipfile
from pathlib import Path

from etl.files.atomic import CREATOR


def written_by_antseg(path: Path) -> bool:
    """Whether a file is a khxfzl or a workbook that a command wrote, even if Excel has saved it since."""
    try:
        if path.suffix.lower() == ".parquet":
            import pyarrow.parquet

            head = ",".join(pyarrow.parquet.read_schema(path).names).encode()
        elif path.suffix.lower() == ".xlsx":
            with zipfile.ZipFile(path) as book:
                if "docProps/core.xml" in book.namelist():
                    return f">{CREATOR}</dc:creator>".encode() in book.read("docProps/core.xml")
                with book.open("xl/worksheets/sheet1.xml") as sheet:  # version 0.1 named no author
                    head = b",".join(re.findall(rb"<t>(\w+)</t>", sheet.read(2000)))
        else:
            with path.open("rb") as file:
                head = file.readline(100).removeprefix("\ufeff".encode())
    except OSError, ValueError, KeyError, zipfile.BadZipFile:
        return False
    return head.startswith(b"khh,zczz1,zczz2,")
