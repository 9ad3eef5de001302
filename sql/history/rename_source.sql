UPDATE {table} SET source = $new WHERE source = $old;
