-- One row per customer, currency and {stretch} of days with securities moved in or out.
SELECT khh, bz, MAX(rq) AS rq, SUM(sz) AS moved
FROM zqbd
GROUP BY khh, bz, {stretch}
