-- One row per piece, day, order kind and channel, with unfilled orders apart. The amount is a quantity.
SELECT
    piece, rq, wtlb AS code, wtfs AS channel, direction,
    COUNT(*) AS row_count, SUM(ABS(cjsl)) AS amount, MAX(unreadable) AS unreadable
FROM (
    SELECT piece, rq, wtlb, wtfs, cjsl, unreadable, CASE WHEN cjsl <> 0 THEN 1 ELSE 0 END AS direction
    FROM wtsbk
) AS order_rows
GROUP BY piece, rq, wtlb, wtfs, direction
