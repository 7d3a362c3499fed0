-- One row per pair of months or snapshots: how the amounts of the customers who are in both compare. A median
-- of each customer's own ratio is not moved by a large newcomer.
WITH amounts AS (
    SELECT
        khh, {kind} AS kind, LEFT(CAST(rq AS VARCHAR), :key_length) AS key,
        CAST(SUM(ABS({amount})) AS DOUBLE) AS amount
    FROM {entries}
    WHERE HASH(khh) % :one_in = 0 AND {amount} IS NOT NULL
    GROUP BY ALL
)

SELECT
    pairs.later, COUNT(*) AS cases, COUNT(*) FILTER (new.amount > 0) AS with_amounts,
    MEDIAN(new.amount / old.amount) FILTER (new.amount > 0) AS ratio
FROM amounts AS old
JOIN pairs ON pairs.earlier = old.key
JOIN amounts AS new ON new.key = pairs.later AND new.khh = old.khh AND new.kind = old.kind
WHERE old.amount > 0
GROUP BY ALL
ORDER BY pairs.later
