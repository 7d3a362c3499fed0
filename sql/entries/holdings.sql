-- One row per customer, snapshot and currency. Some counters list cash lent by repo as a holding.
SELECT
    khh, rq, bz, MIN(part) AS origin,
    SUM(market_value) AS market_value,
    SUM(CASE WHEN SUBSTRING(zqdm, 1, 4) IN ('2040', '2041', '1318', '1319') THEN market_value ELSE 0 END)
        AS repo_value,
    COUNT(CASE WHEN market_value <> 0 THEN 1 END) AS position_count
FROM positions
GROUP BY khh, rq, bz
