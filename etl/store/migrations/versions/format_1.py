"""Models, runs, and users' edits."""

import sqlalchemy as sa
from alembic import op

revision = "1"
down_revision = None


def upgrade() -> None:
    def key() -> sa.Column[int]:
        return sa.Column("id", sa.Integer, primary_key=True)

    def texts(*names: str) -> list[sa.Column[str]]:
        return [sa.Column(name, sa.Text, nullable=False) for name in names]

    op.create_table("models", key(), *texts("model"))
    op.create_table(
        "runs",
        key(),
        sa.Column("model_id", sa.Integer, sa.ForeignKey("models.id"), nullable=False),
        *texts("created", "file", "facts", "checks"),
    )
    op.create_table(
        "edits",
        key(),
        sa.Column("after_run", sa.Integer, sa.ForeignKey("runs.id"), nullable=False),
        sa.Column("segment", sa.Integer, nullable=False),
        *texts("edit"),
    )
