-- One row per customer, currency and {stretch} of days with fees.
SELECT khh, bz, MAX(rq) AS rq, SUM(yj) AS gross, SUM(jyj) AS net, BIT_OR(1 << {day_bit}) AS charged_days
FROM khqsfy
GROUP BY khh, bz, {stretch}
