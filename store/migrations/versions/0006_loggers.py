"""Loggers' readings, files that continue an import, and previews with several questions."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("contributions", sa.Column("zlib_logged", sa.LargeBinary))
    for name in ("logged_from", "logged_to"):
        op.add_column("contributions", sa.Column(name, sa.Integer))
    for name in ("size", "continues"):
        op.add_column("imports", sa.Column(name, sa.Integer))
    op.add_column("imports", sa.Column("sha256", sa.String))

    # A waiting file keeps its choices and its question. Its sheet is shown once it is read again.
    uploads = sa.table("uploads", sa.column("id"), sa.column("preview", sa.JSON))
    for key, preview in op.get_bind().execute(sa.select(uploads)).all():
        option, answers = preview.pop("option", ""), preview.pop("answers", [])
        for shown_by_the_sheet in ("roles", "header_line"):
            preview.pop(shown_by_the_sheet, None)
        if option:
            column = answers[0][1] if option == "column" else ""
            text = preview.pop("problem")
            preview["questions"] = [
                {"text": text, "option": option, "answers": answers, "column": column}
            ]
        op.execute(uploads.update().where(uploads.c.id == key).values(preview=preview))
