-- One row per part and day of {table}. A case is a customer with an amount that day. It is doubled if each of
-- its rows stands at least twice, and varied if its rows are not all alike.
SELECT
    part, rq, COUNT(*) AS cases, SUM(is_doubled) AS doubled,
    SUM(is_varied) AS varied, SUM(is_varied * is_doubled) AS varied_doubled,
    MIN(CASE WHEN is_doubled = 1 THEN khh END) AS example
FROM (
    SELECT
        part, rq, khh,
        CASE WHEN MIN(copies) > 1 THEN 1 ELSE 0 END AS is_doubled,
        CASE WHEN COUNT(*) > 1 THEN 1 ELSE 0 END AS is_varied
    FROM (
        SELECT part, rq, khh, COUNT(*) AS copies
        FROM {table}
        WHERE khh LIKE :sampled AND {amount} <> 0
        GROUP BY part, {columns}
    ) AS alike
    GROUP BY part, rq, khh
) AS customer_days
GROUP BY part, rq
