"""Who may open the dashboard once it has sign-in, and what each may see."""

import re
from typing import Annotated, Literal, Self

from pydantic import AfterValidator, StringConstraints, model_validator

from segmentation.settings import Section
from segmentation.text import Text


def _email(address: str) -> str:
    if not re.fullmatch(r"[^@\s]+@[^@\s]+", address.strip()):
        raise ValueError(Text("邮箱地址", "an email address"))
    return address.strip()


class User(Section):
    """An analyst can do everything. A viewer changes nothing unless given `calls`,
    and may be limited to one branch.
    """

    email: Annotated[str, AfterValidator(_email)]
    role: Literal["analyst", "viewer"] = "viewer"
    branch: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)] | None = None
    names: bool = False  # whether a viewer may unmask customers' names
    calls: bool = False  # whether a viewer may record calls

    @model_validator(mode="after")
    def _only_viewers_have_a_branch(self) -> Self:
        # An analyst can run any source, so a branch would be a limit in name only.
        if self.role == "analyst" and self.branch is not None:
            raise ValueError(
                Text('设了 branch 的用户须为 role = "viewer"', 'role = "viewer" for a user with a branch')
            )
        return self


class DashboardSettings(Section):
    users: list[User] = []

    @model_validator(mode="after")
    def _each_user_once(self) -> Self:
        if len({user.email.lower() for user in self.users}) < len(self.users):
            raise ValueError(Text("每个邮箱只出现一次", "each email once"))
        return self

    def user(self, email: str) -> User | None:
        # Bytes change case in ASCII only: a look-alike letter must not turn one address into another.
        return next((u for u in self.users if u.email.encode().lower() == email.encode().lower()), None)
