-- One row per part, day and currency of the cash snapshots. Each survey is one pass over its table, and
-- gives the row counts, totals, codes and days that the reconciliation holds khxfzl against.
SELECT
    part, rq, bz, COUNT(*) AS row_count, SUM(zjye - COALESCE(fz, 0)) AS amount, SUM(fz) AS debt,
    MAX(unreadable) AS unreadable
FROM khzj
GROUP BY part, rq, bz
