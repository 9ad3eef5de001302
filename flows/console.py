"""Output for people: tables on a terminal, and plain lines when piped."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

# Course codes and reasons are text, never markup. Piped lines are not wrapped.
console = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]], title: str = "") -> None:
    """Numbers are set flush right, with separators or three decimals."""
    rows = list(rows)
    table = Table(
        box=box.SIMPLE_HEAD if console.is_terminal else None, show_edge=False, pad_edge=False
    )
    for place, column in enumerate(columns):
        numeric = any(isinstance(row[place], int | float) for row in rows)
        table.add_column(column, justify="right" if numeric else "left", overflow="fold")
    for row in rows:
        table.add_row(*map(_cell, row))
    if title:
        console.print(title, style="bold")
    if console.is_terminal:
        console.print(table, soft_wrap=False)
    else:
        wide = Console(width=10_000, markup=False, highlight=False, emoji=False)
        with wide.capture() as captured:
            wide.print(table)
        console.print("\n".join(line.rstrip() for line in captured.get().splitlines()))


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.3f}"
    if isinstance(value, int) and not isinstance(value, bool):
        return f"{value:,}"
    return "" if value is None else str(value)
