-- One row per customer who moved securities in or out in the window. Amounts are yuan, not yet rounded.
SELECT
    khh,
    SUM(CAST(sz AS DECIMAL(22, 6)) * rate) AS zqce,
    SUM(CASE WHEN rq > :recent THEN CAST(sz AS DECIMAL(22, 6)) * rate ELSE 0 END) AS recent_zqce
FROM zqbd
JOIN rates ON rates.bz = zqbd.bz
WHERE rq > :opening AND rq <= :closing
GROUP BY khh
