"""The record of each run: its journal, its rows in runs and data_quality, and its Data Docs."""
