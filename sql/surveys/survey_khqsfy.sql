-- One row per part, day and currency of the fees. A total that lacks any row's figure is null.
SELECT
    part, rq, bz, COUNT(*) AS row_count, MAX(unreadable) AS unreadable,
    CASE WHEN COUNT(yj) = COUNT(*) THEN SUM(yj) END AS amount,
    CASE WHEN COUNT(jyj) = COUNT(*) THEN SUM(jyj) END AS net
FROM khqsfy
GROUP BY part, rq, bz
