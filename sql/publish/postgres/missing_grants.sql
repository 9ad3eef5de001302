-- One row per view that a view reads, and reader of the latter who has no grant on it. A NULL role is PUBLIC.
SELECT DISTINCT inner_view.relname, rolname
FROM pg_class AS outer_view
CROSS JOIN aclexplode(outer_view.relacl) AS reader
JOIN pg_rewrite ON ev_class = outer_view.oid
JOIN pg_depend ON classid = 'pg_rewrite'::regclass AND objid = pg_rewrite.oid
JOIN pg_class AS inner_view ON inner_view.oid = refobjid AND inner_view.relkind = 'v'
LEFT JOIN pg_roles ON pg_roles.oid = reader.grantee
WHERE outer_view.oid = to_regclass(quote_ident(%(name)s)) AND privilege_type = 'SELECT'
    AND NOT has_table_privilege(coalesce(rolname, 'public'), inner_view.oid, 'SELECT');
