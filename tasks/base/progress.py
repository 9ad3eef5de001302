"""One console for all progress, so that a step's bar can appear under the run's spinner."""

from rich.console import Console

STDERR = Console(stderr=True, markup=False)
