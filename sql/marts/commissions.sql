-- One row per customer with fees in the window. Amounts are yuan, not yet rounded.
WITH by_currency AS (
    SELECT khh, bz, CAST(SUM(yj) AS DECIMAL(22, 6)) AS commission
    FROM khqsfy
    WHERE rq > :opening AND rq <= :closing
    GROUP BY khh, bz
)

SELECT khh, SUM(commission * rate) AS jjgx
FROM by_currency
JOIN rates ON rates.bz = by_currency.bz
GROUP BY khh
