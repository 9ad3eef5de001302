-- One row per table or view that was sent: its layout, and a digest of each day's rows.
CREATE TABLE IF NOT EXISTS _digests (
    table_name text PRIMARY KEY,
    layout text NOT NULL,
    digests jsonb NOT NULL
);
