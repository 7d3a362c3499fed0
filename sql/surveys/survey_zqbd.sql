-- One row per part, day and currency of the securities moved.
SELECT part, rq, bz, COUNT(*) AS row_count, SUM(sz) AS amount, MAX(unreadable) AS unreadable
FROM zqbd
GROUP BY part, rq, bz
