"""Who is still here: models of activity and of leaving, and how they are fitted."""
