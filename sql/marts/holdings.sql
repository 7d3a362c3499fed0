-- One row per customer with securities at opening or closing. Amounts are yuan, not yet rounded.
SELECT
    khh,
    SUM(CASE WHEN rq = :opening THEN market_value * rate ELSE 0 END) AS opening_value,
    SUM(CASE WHEN rq = :closing THEN market_value * rate ELSE 0 END) AS closing_value,
    COUNT(CASE WHEN rq = :opening AND market_value <> 0 THEN 1 END) AS opening_positions,
    COUNT(CASE WHEN rq = :closing AND market_value <> 0 THEN 1 END) AS closing_positions
FROM positions
JOIN rates ON rates.bz = positions.bz
WHERE rq IN (:opening, :closing)
GROUP BY khh
