-- One row per customer with a cash account or a cash movement. Amounts are yuan, not yet rounded.
SELECT
    khh,
    SUM(opening_net * rate) AS opening_cash,
    SUM(closing_net * rate) AS closing_cash,
    SUM(transferred * rate) AS cqce,
    SUM(recently_transferred * rate) AS recent_cqce,
    SUM(reversed_amount * rate) AS reversed_amount,
    CAST(SUM(transfers) AS INTEGER) AS cqcs,
    CAST(SUM(transfers_undone) AS INTEGER) AS transfers_undone,
    CAST(SUM(balances) AS INTEGER) AS balances,
    COUNT(*) AS accounts,
    COUNT(CASE WHEN ABS(difference) >= 0.005 THEN 1 END) AS broken_accounts
FROM accounts
GROUP BY khh
