"""What a user may do. Each role can do all that the ones before it can."""

from enum import StrEnum


class Role(StrEnum):
    VIEWER = "viewer"  # read, and try what-ifs and edits without saving them
    EDITOR = "editor"  # import, train, save edits, set levels, issue
    ADMIN = "admin"  # manage users and embed links

    def covers(self, needed: Role) -> bool:
        return list(Role).index(self) >= list(Role).index(needed)
