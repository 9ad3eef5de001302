INSERT INTO _digests VALUES (%(table_name)s, %(layout)s, %(digests)s)
ON CONFLICT (table_name) DO UPDATE SET layout = excluded.layout, digests = excluded.digests;
