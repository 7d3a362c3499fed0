"""Who may open the dashboard once it has sign-in, and what each may see."""

from typing import Annotated, Literal, Self

from pydantic import StringConstraints, model_validator

from segmentation.settings import Section


class User(Section):
    """An analyst can do everything. A viewer changes nothing unless given `calls`,
    and may be limited to one branch.
    """

    email: Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[^@\s]+@[^@\s]+$")]
    role: Literal["analyst", "viewer"] = "viewer"
    branch: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)] | None = None
    names: bool = False  # whether a viewer may unmask customers' names
    calls: bool = False  # whether a viewer may record calls

    @model_validator(mode="after")
    def _only_viewers_have_a_branch(self) -> Self:
        # An analyst can run any source, so a branch would be a limit in name only.
        if self.role == "analyst" and self.branch is not None:
            raise ValueError('role = "viewer" for a user with a branch')
        return self


class DashboardSettings(Section):
    users: list[User] = []

    @model_validator(mode="after")
    def _each_user_once(self) -> Self:
        if len({user.email.lower() for user in self.users}) < len(self.users):
            raise ValueError("each email once")
        return self

    def user(self, email: str) -> User | None:
        # Bytes change case in ASCII only: a look-alike letter must not turn one address into another.
        return next((u for u in self.users if u.email.encode().lower() == email.encode().lower()), None)
