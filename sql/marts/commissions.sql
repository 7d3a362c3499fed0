-- One row per customer with fees in the window. Amounts are yuan, not yet rounded.
WITH by_currency AS (
    SELECT khh, bz, CAST(SUM({basis}) AS DECIMAL(22, 4)) AS commission, MAX(rq) AS last_fee
    FROM fees
    WHERE rq > :opening AND rq <= :closing
    GROUP BY khh, bz
)

SELECT khh, SUM(commission * rate) AS jjgx, MAX(last_fee) AS last_fee
FROM by_currency
JOIN rates ON rates.bz = by_currency.bz
GROUP BY khh
