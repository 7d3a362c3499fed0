-- One row per piece, day and currency of the securities moved.
SELECT piece, rq, bz, COUNT(*) AS row_count, SUM(sz) AS amount, MAX(unreadable) AS unreadable
FROM zqbd
GROUP BY piece, rq, bz
