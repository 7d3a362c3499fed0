-- One row per customer and kind of other revenue in the window. Amounts are yuan, not yet rounded.
SELECT khh, kind, SUM(CAST(earned AS DECIMAL(22, 4)) * rate) AS earned
FROM earnings
JOIN rates ON rates.bz = earnings.bz
JOIN kinds ON kinds.lb = earnings.lb
WHERE rq > :opening AND rq <= :closing
GROUP BY khh, kind
