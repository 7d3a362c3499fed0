"""Who may open the dashboard when it is served beyond this computer."""

from typing import Literal

from segmentation.settings import Section


class User(Section):
    email: str
    role: Literal["analyst", "viewer"] = "viewer"
    branch: str | None = None


class DashboardSettings(Section):
    users: list[User] = []
