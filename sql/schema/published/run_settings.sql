-- One row per set of settings that a run has published with.
-- Key: settings_hash.
CREATE TABLE published.run_settings (
    settings_hash VARCHAR NOT NULL, -- As in runs.
    settings JSON NOT NULL -- Those that differ from the defaults of the run's code_version. Secrets are never settings, and a query, a link, an address, an id, free text or a path outside the project is given only as a digest.
);
