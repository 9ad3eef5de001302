"""How well the scores would have worked on past courses, and for whom."""
