-- One row per customer, channel, currency and {stretch} of days with orders. Rows without an order number
-- are an order each.
WITH orders AS (
    SELECT
        khh, rq, filled, MIN(part) AS origin, MIN(NULLIF(wtfs, :nothing)) AS wtfs, MIN(bz) AS bz,
        CASE WHEN wth IS NULL THEN COUNT(*) ELSE 1 END AS order_count,
        COUNT(*) AS row_count,
        SUM(ABS(cjje)) AS turnover
    FROM (
        SELECT
            khh, rq, wth, wtfs, bz, cjje, part,
            CASE WHEN wtlb IN :trade_kinds AND cjsl <> 0 THEN 1 ELSE 0 END AS filled
        FROM wtsbk
    ) AS order_rows
    GROUP BY khh, rq, wth, filled, CASE WHEN wth IS NULL THEN wtfs END
)

SELECT
    khh, wtfs, bz, MAX(rq) AS rq, MIN(origin) AS origin,
    MAX(CASE WHEN filled = 1 THEN rq END) AS last_trade,
    SUM(filled * order_count) AS trade_count,
    SUM(filled * row_count) AS fill_count,
    SUM(CASE WHEN filled = 1 THEN turnover ELSE 0 END) AS turnover,
    BIT_OR(filled << {day_bit}) AS traded_days
FROM orders
GROUP BY khh, wtfs, bz, {stretch}
