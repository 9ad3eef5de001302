"""The core tables, after which nothing knows which source a row came from."""
