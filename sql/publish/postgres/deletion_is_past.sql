-- Whether every snapshot is newer than the erasure. The row was written by the transaction that
-- deleted the students' rows, and VACUUM FREEZE has just raised relfrozenxid as far as it safely can.
SELECT age(relfrozenxid) < age(_digests.xmin)
FROM _digests, pg_class
WHERE table_name = '_digests' AND pg_class.oid = '_digests'::regclass;
