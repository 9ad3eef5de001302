-- Opens a run's session, and says whether the schema exists. Two writers take turns, and a
-- lock that someone has left open fails the run rather than hanging it.
SELECT
    EXISTS (SELECT FROM pg_namespace WHERE nspname = %(schema)s),
    set_config('search_path', quote_ident(%(schema)s), false),
    set_config('lock_timeout', '5min', false),
    pg_advisory_lock(hashtext('stillhere.' || %(schema)s));
