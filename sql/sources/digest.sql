-- An event's id made from text. It is above any serial number, and the same in every version.
CREATE OR REPLACE TEMP MACRO event_digest(text) AS ((md5_number_lower(text) >> 2) + (1::UBIGINT << 62))::BIGINT;
