-- Takes: $low, $high.
SELECT count(*) - bit_count(bitstring_agg(event_id, $low::BIGINT, $high::BIGINT)) FROM staged.events WHERE problem IS NULL
