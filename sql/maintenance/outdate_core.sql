-- The next run builds the core tables again, and with them the digests of what each date knew.
DELETE FROM state WHERE key = 'core';
