-- One row per part, day, currency and kind of the other revenue.
SELECT part, rq, bz, lb AS code, COUNT(*) AS row_count, SUM(je) AS amount, MAX(unreadable) AS unreadable
FROM qtsr
GROUP BY part, rq, bz, lb
