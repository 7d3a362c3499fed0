-- One row per part, day, currency, order kind and channel, with unfilled orders apart. The amount is a quantity.
SELECT
    part, rq, bz, wtlb AS code, wtfs AS channel, direction,
    COUNT(*) AS row_count, COALESCE(SUM(ABS(cjsl)), 0) AS amount, MAX(unreadable) AS unreadable
FROM (
    SELECT part, rq, bz, wtlb, wtfs, cjsl, unreadable, CASE WHEN cjsl <> 0 THEN 1 ELSE 0 END AS direction
    FROM wtsbk
) AS order_rows
GROUP BY part, rq, bz, wtlb, wtfs, direction
