-- Writes a warehouse's live rows to a new file. Deleted rows and free blocks are left behind, and
-- the checksum of every block that is read is tested.
-- Takes: $original, $duplicate.
ATTACH $original AS original (READ_ONLY);
ATTACH $duplicate AS duplicate;
COPY FROM DATABASE original TO duplicate;
CHECKPOINT duplicate;
