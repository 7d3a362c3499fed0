-- One row per customer who moved securities in or out in the window. Amounts are yuan, not yet rounded.
SELECT
    khh,
    SUM(CAST(moved AS DECIMAL(22, 4)) * rate) AS zqce,
    SUM(CASE WHEN rq > :recent THEN CAST(moved AS DECIMAL(22, 4)) * rate ELSE 0 END) AS recent_zqce
FROM moves
JOIN rates ON rates.bz = moves.bz
WHERE rq > :opening AND rq <= :closing
GROUP BY khh
