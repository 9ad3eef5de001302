"""The care of stored data: backups, forgetting a student, and retention."""
