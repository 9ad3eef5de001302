-- Takes: {table}, $old, $new.
UPDATE {table} SET source = $new WHERE source = $old;
