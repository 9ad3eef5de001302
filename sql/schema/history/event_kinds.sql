-- One row per label whose kind a source's settings state. It overrules the kind in history.events.
-- Key: source, label.
CREATE TABLE history.event_kinds (
    source VARCHAR NOT NULL, -- The source's name in the settings.
    label VARCHAR NOT NULL, -- As in history.events.
    stated_kind VARCHAR NOT NULL -- A kind, or ignore.
);
