-- One row per part, day and currency of the products held.
SELECT part, rq, bz, COUNT(*) AS row_count, SUM(zxsz) AS amount, MAX(unreadable) AS unreadable
FROM cpcc
GROUP BY part, rq, bz
