"""What happens to a living university's systems, as small pieces that can be combined.

`Timeline.exports(day, incidents)` gives the exports of any day, disturbed by any incidents. The
incidents are in courses, accounts, registrar, feeds and project. They change the learning platform
only through the methods of `MoodleSite`, so another platform needs a class with those methods.
"""
