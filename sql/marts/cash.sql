-- One row per customer with a cash account at opening or closing. Amounts are yuan, not yet rounded.
SELECT
    khh,
    SUM(CASE WHEN rq = :opening THEN CAST(net_cash AS DECIMAL(22, 4)) * rate END) AS opening_cash,
    SUM(CASE WHEN rq = :closing THEN CAST(net_cash AS DECIMAL(22, 4)) * rate END) AS closing_cash
FROM balances
JOIN rates ON rates.bz = balances.bz
WHERE rq IN (:opening, :closing)
GROUP BY khh
