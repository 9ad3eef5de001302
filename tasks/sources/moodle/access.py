"""Who can open a piece of work, going by its access restrictions.

Moodle stores them as a JSON tree. Groups, groupings and dates are worked out here. A mark, a
completion, a profile field or a plugin's condition is unknown, and work whose restrictions come
out unknown is treated as closed, so that it is held against nobody.
"""

import json
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import polars as pl

# With these three values, "and" is the least, "or" the greatest, and "not" is 1 less the value.
NO, UNKNOWN, YES = 0.0, 0.5, 1.0
_OPERATORS = {"&": min, "|": max, "!&": min, "!|": max}
_ROWS = {
    "assessment_id": pl.String,
    "lms_user_id": pl.String,
    "has_access": pl.Boolean,
    "since": pl.Int64,
}

Row = dict[str, Any]
# Takes the groups that a user is in, and a time.
Condition = Callable[[frozenset[int], int], float]


def access(relations: dict[str, pl.DataFrame]) -> pl.DataFrame:
    """For each restricted piece, a row for the class and one for each user whose access differs."""
    groups = defaultdict(list)
    for group in relations["group_lists"].iter_rows(named=True):
        groups[group["lms_course_id"]].append(group)
    rows = [
        (piece["assessment_id"], *row)
        for piece in relations["restrictions"].iter_rows(named=True)
        for row in _Restrictions(piece, groups[piece["lms_course_id"]]).rows()
    ]
    return pl.DataFrame(rows, _ROWS, orient="row")


class _Restrictions:
    def __init__(self, piece: Row, course_groups: list[Row]) -> None:
        self._piece = piece
        self._course_groups = course_groups
        self._named_groups: set[int] = set()
        self._dates: set[int] = set()
        self._conditions = [self._parse(tree) for tree in piece["trees"]]

    def rows(self) -> Iterator[tuple[str | None, bool, int | None]]:
        allows = cache(self._allows)
        usual = allows(frozenset())
        yield None, usual, None
        for user, joins in self._joins().items():
            groups, since = frozenset[int](), None
            for joined_at, group in sorted(joins):
                groups |= {group}
                if allows(groups) == usual:
                    since = None
                elif since is None:
                    since = joined_at
            if since is not None:
                yield user, not usual, since

    def _joins(self) -> dict[str, list[tuple[int, int]]]:
        """When each user joined each of the groups that matter."""
        joins = defaultdict(list)
        for group in self._course_groups:
            if group["groupid"] in self._named_groups:
                for member in group["members"]:
                    joins[member["userid"]].append((member["joined_at"], group["groupid"]))
        return joins

    def _allows(self, groups: frozenset[int]) -> bool:
        """Whether the piece is open at some time from the course's start to its deadline."""
        start, deadline = self._piece["course_start"], self._piece["class_deadline"]
        turns = [date for date in self._dates if start < date < (deadline or date + 1)]
        return not self._piece["is_hidden"] and any(
            all(condition(groups, time) == YES for condition in self._conditions)
            for time in [start, *turns]
        )

    def _parse(self, tree: str) -> Condition:
        try:
            return self._condition(json.loads(tree))
        except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
            return lambda groups, time: UNKNOWN

    def _condition(self, node: Row) -> Condition:
        match node.get("type"):
            case None:
                return self._combination(node["op"], [*map(self._condition, node["c"])])
            case "group" | "grouping":
                named = self._groups_in(node)
                self._named_groups |= named
                return lambda groups, time: NO if groups.isdisjoint(named) else YES
            case "date":
                date, is_from = int(node["t"]), {">=": True, "<": False}[node["d"]]
                self._dates.add(date)
                return lambda groups, time: YES if (time >= date) == is_from else NO
        return lambda groups, time: UNKNOWN

    @staticmethod
    def _combination(operator: str, parts: list[Condition]) -> Condition:
        combine, negate = _OPERATORS[operator], operator.startswith("!")

        def condition(groups: frozenset[int], time: int) -> float:
            value = combine(part(groups, time) for part in parts)
            return YES - value if negate else value

        return condition if parts else lambda groups, time: YES

    def _groups_in(self, node: Row) -> set[int]:
        """With no id, a group is any group, and a grouping is the activity's own."""
        if node["type"] == "grouping":
            grouping = int(node.get("id") or self._piece["groupingid"])
            return {
                group["groupid"] for group in self._course_groups if grouping in group["groupings"]
            }
        if node.get("id"):
            return {int(node["id"])}
        return {group["groupid"] for group in self._course_groups}
