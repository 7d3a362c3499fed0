-- One row per customer with securities at opening or closing. Amounts are yuan, not yet rounded.
SELECT
    khh, MIN(origin) AS holdings_origin,
    SUM(CASE WHEN rq = :opening THEN market_value * rate END) AS opening_value,
    SUM(CASE WHEN rq = :closing THEN market_value * rate END) AS closing_value,
    SUM(CASE WHEN rq = :closing THEN position_count ELSE -position_count END) AS positions_gained
FROM holdings
JOIN rates ON rates.bz = holdings.bz
GROUP BY khh
