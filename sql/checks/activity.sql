-- One row per customer and month with trading. Each journal gives its days as the bits of a number.
WITH days AS (
    SELECT khh, rq, traded_days, origin AS order_origin FROM trades
    UNION ALL BY NAME
    SELECT khh, rq, charged_days FROM fees
    UNION ALL BY NAME
    SELECT khh, rq, paid_days, origin AS cash_origin FROM cash_flows WHERE paid_days <> 0
)

SELECT
    khh, CAST(DATE_TRUNC('month', rq) AS DATE) AS month,
    MIN(order_origin) AS order_origin, MIN(cash_origin) AS cash_origin,
    COALESCE(BIT_OR(traded_days), 0) AS wtsbk,
    COALESCE(BIT_OR(charged_days), 0) AS khqsfy,
    COALESCE(BIT_OR(paid_days), 0) AS zjbd
FROM days
WHERE rq > :opening AND rq <= :closing
GROUP BY khh, month
