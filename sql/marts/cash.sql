-- One row per customer with a cash account or a cash movement. Amounts are yuan, not yet rounded.
SELECT
    khh, MIN(origin) AS cash_origin,
    SUM(CAST(opening_cash - opening_debt AS DECIMAL(22, 4)) * rate) AS opening_cash,
    SUM(CAST(closing_cash - closing_debt AS DECIMAL(22, 4)) * rate) AS closing_cash,
    SUM(CAST(transferred AS DECIMAL(22, 4)) * rate) AS cqce,
    SUM(CAST(recently_transferred AS DECIMAL(22, 4)) * rate) AS recent_cqce,
    SUM(transfer_count) AS cqcs,
    -- Only the checks use these, and they need not be exact.
    SUM(CAST(paid_in AS DOUBLE) * CAST(rate AS DOUBLE)) AS paid_in,
    SUM(CAST(traded AS DOUBLE) * CAST(rate AS DOUBLE)) AS traded
FROM accounts
GROUP BY khh
