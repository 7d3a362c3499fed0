-- One row per customer and day on which cash went into products, or came back. `running` is all of it so far.
SELECT
    khh, rq, -CAST(SUM(CAST(amount AS DECIMAL(22, 4)) * rate) AS DECIMAL(18, 2)) AS bought,
    SUM(bought) OVER (PARTITION BY khh ORDER BY rq) AS running
FROM (
    SELECT khh, rq, bz, amount FROM product_events WHERE zydm IN :products AND (czlsh IS NULL OR rq <= :opening)
    UNION ALL
    SELECT khh, rq, bz, amount FROM reversals WHERE zydm IN :products
) AS product_rows
JOIN rates ON rates.bz = product_rows.bz
GROUP BY khh, rq
