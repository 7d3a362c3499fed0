-- One row per part, day, currency and unit of quantity of the holdings, with those priced at zero apart.
SELECT
    part, rq, bz, jydw AS code, 1 - priced_at_zero AS direction,
    COUNT(*) AS row_count, SUM(market_value) AS amount, MAX(unreadable) AS unreadable
FROM positions
GROUP BY part, rq, bz, jydw, priced_at_zero
