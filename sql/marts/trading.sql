-- One row per customer with an order in the window. Channels are numbered in code-point order, so no
-- engine's collation has a say in a tie.
WITH by_channel AS (
    SELECT
        khh, channel,
        SUM(trades) AS trades,
        SUM(CASE WHEN rq > :recent THEN trades ELSE 0 END) AS recent_trades,
        SUM(filled_rows) AS filled_rows,
        MAX(CASE WHEN trades > 0 THEN rq END) AS last_used
    FROM orders
    GROUP BY khh, channel
),

ranked AS (
    SELECT
        by_channel.*,
        ROW_NUMBER() OVER (
            PARTITION BY khh
            ORDER BY CASE WHEN channel IS NULL THEN 0 ELSE trades END DESC, last_used DESC, channel
        ) AS preference
    FROM by_channel
)

SELECT
    khh,
    CAST(SUM(trades) AS INTEGER) AS jycs,
    CAST(SUM(recent_trades) AS INTEGER) AS recent_jycs,
    CAST(SUM(filled_rows) AS INTEGER) AS filled_rows,
    MAX(CASE WHEN preference = 1 AND trades > 0 THEN channel END) AS channel
FROM ranked
GROUP BY khh
