"""The month-by-month book, runs that were withdrawn, and the calls that were made."""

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
    op.create_table(
        "contacts",
        sa.Column("id", sa.Integer, primary_key=True),
        *(
            sa.Column(name, sa.Text, nullable=False)
            for name in ("period", "khh", "result", "note", "author", "recorded")
        ),
        sa.Column("day", sa.Text),
    )
