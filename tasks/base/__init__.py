"""What every other package builds on: errors, findings, limits, seeds and the version."""
