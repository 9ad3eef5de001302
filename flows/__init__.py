"""The flows, their schedule and the command line."""
