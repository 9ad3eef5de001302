"""Looking after a project: the record of its runs, and the upkeep of its stored data."""
