"""The mathematics of who returns next term."""
