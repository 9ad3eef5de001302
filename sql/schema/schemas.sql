CREATE SCHEMA history; -- What the sources said, kept for good.
CREATE SCHEMA published; -- The rows that readers get.
CREATE SCHEMA cache; -- Results that can be computed again.
