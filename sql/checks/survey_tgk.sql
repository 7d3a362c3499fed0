-- One row per piece, day and currency of the holdings, with those priced at zero apart.
SELECT
    piece, rq, bz, 1 - priced_at_zero AS direction,
    COUNT(*) AS row_count, SUM(market_value) AS amount, MAX(unreadable) AS unreadable
FROM positions
GROUP BY piece, rq, bz, priced_at_zero
