"""One Great Expectations suite a staged table."""
