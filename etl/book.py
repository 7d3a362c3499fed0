"""The month-by-month book as plain data: named pages of JSON, each with its Parquet files.

The ledger decides what a page says, and the store makes a run's changes permanent.
"""

import uuid
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from pydantic import BaseModel, ValidationError

from segmentation.text import Text, UserError

DAMAGED = Text(
    "catalogue.db 中 {name} 的记录已损坏。请从备份恢复该文件。",
    "The record of {name} in catalogue.db is damaged. Restore that file from a backup.",
)

PENDING = ".pending"  # marks a file that is deleted unless the catalogue names it


class Page(NamedTuple):
    facts: str
    files: Mapping[str, str]  # by what they hold


@dataclass
class Book:
    """Without a `folder` it is empty. Unless `writable`, changes last only as long as the object."""

    folder: Path | None = None
    pages: dict[str, Page] = field(default_factory=dict)
    writable: bool = False

    def keys(self, section: str) -> list[str]:
        """Pages are named section/key, as in zjbd/2025-03."""
        return sorted(name.partition("/")[2] for name in self.pages if name.startswith(f"{section}/"))

    def read[Record: BaseModel](self, record: type[Record], name: str) -> Record:
        try:
            return record.model_validate_json(self.pages[name].facts)
        except ValidationError:
            raise UserError(DAMAGED.format(name=name)) from None

    def new_file(self, label: str) -> Path:
        assert self.folder and self.writable
        path = self.folder / f"{label}-{uuid.uuid4().hex[:12]}.parquet"
        path.with_suffix(PENDING).touch()
        return path


def file_checksum(path: Path) -> int | None:
    """None if the file is gone."""
    checksum = 0
    try:
        with path.open("rb") as file:
            while block := file.read(2**22):
                checksum = zlib.crc32(block, checksum)
    except FileNotFoundError:
        return None
    return checksum
