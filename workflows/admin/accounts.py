"""Users and what they may do."""

import secrets
from collections.abc import Sequence
from dataclasses import replace
from datetime import timedelta
from functools import cache

from werkzeug.security import check_password_hash, generate_password_hash

from models.days import now
from models.errors import BloomwheelError, ConflictError, NotFoundError, TooManyError
from models.user_roles import Role
from store import app_state
from store.admin import accounts
from store.admin.accounts import User
from store.database import writing
from workflows.home import Home
from workflows.writes import require_unchanged

SHORTEST_PASSWORD, _LONGEST_PASSWORD, _LONGEST_NAME = 12, 200, 100
_LONGEST_ID = 255
LOCKOUT = timedelta(minutes=15)
# Failed attempts allowed within LOCKOUT. A stranger alone cannot lock a user out.
_PER_NAME_AND_ADDRESS, _PER_ADDRESS, _PER_NAME = 5, 30, 100


def all_users(home: Home) -> list[User]:
    with home.engine.connect() as db:
        return accounts.find_users(db)


def user_where(home: Home, **equal: str) -> User | None:
    with home.engine.connect() as db:
        return next(iter(accounts.find_users(db, **equal)), None)


def user_signed_on_as(home: Home, sign_in_id: str) -> User | None:
    """Return the user who has this ID from the identity provider, or has none and is named so."""
    if not sign_in_id:
        return None
    return user_where(home, sign_in_id=sign_in_id) or user_where(
        home, name=sign_in_id, sign_in_id=""
    )


def set_user(
    home: Home,
    name: str,
    role: Role | None,
    password: str | None,
    seen: Sequence[str] | None = None,
    sign_in_id: str | None = None,
) -> User:
    """Add or change a user. A new password signs them out everywhere, and ends their tokens."""
    name = account_name(name)
    if not name.isprintable() or not 0 < len(name) <= _LONGEST_NAME:
        raise BloomwheelError(f"Give the user a name, in up to {_LONGEST_NAME} characters.")
    if password is not None and not SHORTEST_PASSWORD <= len(password) <= _LONGEST_PASSWORD:
        raise BloomwheelError(
            f"A password has {SHORTEST_PASSWORD} to {_LONGEST_PASSWORD} characters."
        )
    hashed = generate_password_hash(password) if password else None
    with writing(home.engine) as db:
        users = {user.name: user for user in accounts.find_users(db)}
        if seen == [] and name in users:
            raise ConflictError(f'There is already a user "{name}". Change them in the list.')
        require_unchanged(seen, described(users.get(name)))
        user = users.get(name, User(name, Role.VIEWER, "", secrets.token_hex()))
        user = replace(user, role=role or user.role)
        if sign_in_id is not None and sign_in_id.strip() != user.sign_in_id:
            _require_usable_id(sign_in_id.strip(), users)
            user = replace(user, sign_in_id=sign_in_id.strip())
            if users.get(name, user).sign_in_id:  # whoever had the old one is signed out
                user = replace(user, session_key=secrets.token_hex())
        if hashed:
            user = replace(user, password_hash=hashed, session_key=secrets.token_hex())
            accounts.clear_attempts(db, name=name)
            for token in accounts.find_keys(db, user_name=name):
                accounts.remove_key(db, token.id, user_name=name)
        _keep_an_admin(users, {**users, name: user})
        accounts.put_user(db, user)
    return user


def remove_user(home: Home, name: str, seen: Sequence[str] | None = None) -> None:
    name = account_name(name)
    with writing(home.engine) as db:
        users = {user.name: user for user in accounts.find_users(db)}
        require_unchanged(seen, described(users.get(name)))
        if name not in users:
            raise NotFoundError(f'There is no user "{name}".')
        _keep_an_admin(users, {other: user for other, user in users.items() if other != name})
        accounts.remove_user(db, name)


def described(user: User | None) -> list[str]:
    """Return what the Users page shows of a user, so that a stale form can be told apart."""
    if user is None:
        return []
    with_id = f" with the sign-in ID {user.sign_in_id}" if user.sign_in_id else ""
    return [f"the {user.role} {user.name}{with_id}"]


def end_sessions(home: Home, name: str) -> None:
    with writing(home.engine) as db:
        for user in accounts.find_users(db, name=name):
            accounts.put_user(db, replace(user, session_key=secrets.token_hex()))


def check_password(home: Home, name: str, password: str, address: str) -> User:
    name, since = account_name(name)[:_LONGEST_NAME], now() - LOCKOUT
    # The attempt is counted before it is checked, so that parallel guesses all count.
    with writing(home.engine) as db:
        if (
            accounts.attempts_since(db, since, name=name, address=address) >= _PER_NAME_AND_ADDRESS
            or accounts.attempts_since(db, since, address=address) >= _PER_ADDRESS
            or accounts.attempts_since(db, since, name=name) >= _PER_NAME
        ):
            raise TooManyError("Too many failed attempts. Wait 15 minutes, then try again.")
        accounts.add_attempt(db, name, address, since)
    user = user_where(home, name=name)
    # An unknown name takes as long as a wrong password.
    hashed = user.password_hash if user and user.password_hash else _decoy()
    if not (check_password_hash(hashed, password) and user):
        raise BloomwheelError("That name and password do not match.")
    with writing(home.engine) as db:
        accounts.clear_attempts(db, name=name, address=address)
    return user


def signing_key(home: Home) -> str:
    """Return the key that signs sessions.

    It is kept in the database, so that every web host has the same one.
    """
    with writing(home.engine) as db:
        if found := app_state.find_state(db, "signing key"):
            return found.value
        key = secrets.token_hex()
        app_state.set_state(db, "signing key", key)
        return key


def account_name(typed: str) -> str:
    return typed.strip().casefold()


def _require_usable_id(sign_in_id: str, users: dict[str, User]) -> None:
    if not sign_in_id.isprintable() or len(sign_in_id) > _LONGEST_ID:
        raise BloomwheelError(f"A sign-in ID has up to {_LONGEST_ID} characters.")
    for user in users.values():
        if sign_in_id and user.sign_in_id == sign_in_id:
            raise ConflictError(f'"{user.name}" already has that sign-in ID.')


def _keep_an_admin(before: dict[str, User], after: dict[str, User]) -> None:
    had, has = (any(user.role == Role.ADMIN for user in each.values()) for each in (before, after))
    if had and not has:
        raise BloomwheelError("That would leave no admin. Make another user an admin first.")


@cache
def _decoy() -> str:
    return generate_password_hash(secrets.token_hex())
