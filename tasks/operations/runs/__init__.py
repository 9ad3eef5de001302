"""The record of each run: its folder under runs/, and its rows in runs and data_quality."""
