"""The month-by-month book, and runs that were withdrawn."""

import sqlalchemy as sa
from alembic import op

revision = "2"
down_revision = "1"


def upgrade() -> None:
    op.add_column("runs", sa.Column("withdrawn", sa.Text))
    op.create_table(
        "book",
        sa.Column("name", sa.Text, primary_key=True),
        sa.Column("facts", sa.Text, nullable=False),
        sa.Column("files", sa.Text, nullable=False),
    )
