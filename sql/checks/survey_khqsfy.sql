-- One row per piece, day and currency of the fees.
SELECT piece, rq, bz, COUNT(*) AS row_count, SUM(yj) AS amount, MAX(unreadable) AS unreadable
FROM khqsfy
GROUP BY piece, rq, bz
