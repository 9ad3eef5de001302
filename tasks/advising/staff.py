"""The table of staff: who may sign in, and which students they may see.

Their addresses stay in this file. All else knows a member of staff by a code.
"""

import re
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from pathlib import Path

from stillhere.tasks.base.errors import DataError
from stillhere.tasks.settings.web import ADDRESS
from stillhere.tasks.sources.header import fold
from stillhere.tasks.sources.tabular import read_table

HEAD, ADVISER, LECTURER, FACULTY = ROLES = ("head", "adviser", "lecturer", "faculty")
CODE = r"[^\s@]{1,40}"
_SPELLINGS = {
    "staff": ["staff", "staff code", "staff id", "code"],
    "email": ["email", "email address"],
    "role": ["role"],
    "scope": ["scope"],
    "login": ["login"],
}
_MOST_ROWS = 100_000


@dataclass(frozen=True)
class Member:
    code: str
    email: str | None
    # What the provider calls them.
    login: str
    # Each role with its caseload, faculty or courses, in small letters.
    grants: tuple[tuple[str, str], ...]

    @property
    def is_head(self) -> bool:
        return any(role == HEAD for role, _ in self.grants)

    def holds(self, role: str, name: str) -> bool:
        """Whether a row gives them this caseload, faculty or course. Only courses take * and ?."""
        return any(
            scope == name.lower()
            or (role == LECTURER and fnmatchcase(name.lower(), scope.replace("[", "[[]")))
            for held, scope in self.grants
            if held == role
        )


def read(path: Path | None) -> list[Member]:
    """No error quotes a cell."""
    if path is None:
        return []
    rows = read_table(path, ["staff", "email", "role"], ["scope", "login"], spellings=_SPELLINGS)
    if rows.height > _MOST_ROWS:
        raise DataError(f"{path.name} has over {_MOST_ROWS:,} rows; list only those who need it.")
    members: dict[str, Member] = {}
    codes: dict[str, str] = {}
    for row in rows.iter_rows(named=True):
        code, email, scope = row["staff"] or "", row["email"], row["scope"]
        role = fold(row["role"] or "").replace("advisor", ADVISER)
        login = (row["login"] or email or "").lower()
        member = members.setdefault(code.lower(), Member(code, email, login, ()))
        faults = {
            "the staff code is missing, or looks like a name or an address, which must not be "
            "stored; use a code": not re.fullmatch(CODE, code),
            "the e-mail address is missing or is not one; correct it": not login
            or (email and not re.fullmatch(ADDRESS, email)),
            f"the role is unknown; use one of {', '.join(ROLES)}": role not in ROLES,
            "a head sees everyone, so leave the scope empty, or give another role": (
                role == HEAD and scope
            ),
            "the scope is missing; name the course or the faculty": (
                role in (LECTURER, FACULTY) and not scope
            ),
            "an earlier row gives this code or this address to someone else; keep one": (
                member.login != login or codes.setdefault(login, member.code) != member.code
            ),
        }
        for fault in filter(faults.get, faults):
            raise DataError(f"{path.name}, row {row['row']}: {fault}.")
        grant = role, (scope or code).lower()
        members[code.lower()] = replace(member, grants=(*member.grants, grant))
    return list(members.values())
