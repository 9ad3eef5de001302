"""Prefect's server: the site's if there is one, and otherwise the project's own.

The project's own runs in a side process, which starts it while this one imports the flow. A process
has one such server, which is kept in the first project that needs it.
"""
