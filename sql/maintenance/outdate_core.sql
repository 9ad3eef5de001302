-- The next run builds the core tables again before it reads anything, and carries the digests over.
DELETE FROM state WHERE key IN ('core', 'digests_version');
