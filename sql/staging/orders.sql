-- One row per order in the window. Rows without an order number are an order each.
SELECT
    khh, rq,
    MIN(channel) AS channel,
    CAST(filled * CASE WHEN wth IS NULL THEN COUNT(*) ELSE 1 END AS INTEGER) AS trades,
    CAST(filled * COUNT(*) AS INTEGER) AS filled_rows
FROM (
    SELECT
        khh, rq, wth, channel,
        CASE WHEN wtlb IN :trade_kinds AND cjsl <> 0 THEN 1 ELSE 0 END AS filled
    FROM wtsbk
    LEFT JOIN channels ON channels.wtfs = wtsbk.wtfs
    WHERE rq > :opening AND rq <= :closing
) AS order_rows
GROUP BY khh, rq, wth, filled, CASE WHEN wth IS NULL THEN channel END
