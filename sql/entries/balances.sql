-- One row per row of the cash snapshots. Entries are what the book keeps of a table. A journal's are added
-- up by day or month, in the way that their columns' names say: see etl/ledger/months/entries.py.
SELECT khh, rq, zjzh, bz, part AS origin, zjye AS cash, COALESCE(fz, 0) AS debt
FROM khzj
