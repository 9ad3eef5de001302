-- Whether any title is published.
SELECT EXISTS (FROM courses WHERE title IS NOT NULL) OR EXISTS (FROM deadlines WHERE title IS NOT NULL);
