-- One row per customer with securities at opening or closing. Amounts are yuan, not yet rounded.
SELECT
    khh,
    SUM(CASE WHEN rq = :opening THEN market_value * rate END) AS opening_value,
    SUM(CASE WHEN rq = :closing THEN market_value * rate END) AS closing_value,
    CAST(SUM(CASE WHEN market_value = 0 THEN 0 WHEN rq = :closing THEN 1 ELSE -1 END) AS INTEGER)
        AS positions_gained
FROM positions
JOIN rates ON rates.bz = positions.bz
WHERE rq IN (:opening, :closing)
GROUP BY khh
