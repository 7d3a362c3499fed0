"""The list of users, read so that a mistake shuts out only the user in whose entry it stands."""

import re
import tomllib
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from etl.access import DashboardSettings, User
from etl.settings import settings_text

_BEFORE_HEADING = re.compile(r"^(?=[ \t]*\[[^=\n]*$)", re.MULTILINE)


def sound_users(home: Path) -> DashboardSettings:
    """Nobody gains a right from a mistake: a doubtful entry is left out whole."""
    entries, users = _entries(settings_text(home)), []
    listed = Counter(_address(entry) for entry in entries)
    for entry in entries:
        with suppress(ValidationError):
            if listed[_address(entry)] == 1:
                users.append(User.model_validate(entry))
    return DashboardSettings(users=users)


def _address(entry: dict[str, Any]) -> str:
    return str(entry.get("email")).strip().lower()


def _entries(text: str) -> list[dict[str, Any]]:
    try:
        documents = [tomllib.loads(text)]
    except tomllib.TOMLDecodeError:
        documents = []
        for section in _BEFORE_HEADING.split(text):
            with suppress(tomllib.TOMLDecodeError):
                documents.append(tomllib.loads(section))
    entries = []
    for document in documents:
        match document:
            case {"dashboard": {"users": [*users]}}:
                entries += [user for user in users if isinstance(user, dict)]
    return entries
