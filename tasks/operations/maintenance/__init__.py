"""The upkeep of stored data: backups, forgetting a student, and retention."""
