"""A year of incidents at a very small university, played beside an undisturbed twin."""
