"""A message as the student reads it, and mailing it. Neither its text nor its address is kept."""
