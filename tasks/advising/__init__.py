"""What the web server, the mail and the night share: the staff, their pages and their records."""
