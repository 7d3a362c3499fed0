-- One row per order, with its fills together. Rows without an order number are an order each.
SELECT
    khh, bz, rq, MIN(NULLIF(wtfs, :nothing)) AS wtfs, MIN(part) AS origin,
    CASE WHEN filled = 1 THEN rq END AS last_trade,
    filled * CASE WHEN wth IS NULL THEN COUNT(*) ELSE 1 END AS trade_count,
    filled * COUNT(*) AS fill_count,
    CASE WHEN filled = 1 THEN SUM(ABS(cjje)) END AS turnover,
    filled << {day_bit} AS traded_days
FROM (
    SELECT
        khh, rq, wth, wtfs, bz, cjje, part,
        CASE WHEN wtlb IN :trade_kinds AND cjsl <> 0 THEN 1 ELSE 0 END AS filled
    FROM wtsbk
) AS order_rows
GROUP BY khh, rq, wth, bz, filled, CASE WHEN wth IS NULL THEN wtfs END
