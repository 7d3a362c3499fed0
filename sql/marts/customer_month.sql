-- One row per customer with a balance, a holding or any row in one month. Amounts are yuan, rounded to the
-- fen. `moved` is securities moved in, net. sql/sums/sum_cash.sql says what the cash columns are.
SELECT
    khh,
    CASE WHEN :has_assets THEN CAST(closing_assets + closing_placed AS DOUBLE) END AS assets,
    CASE WHEN :has_assets THEN CAST(closing_holdings AS DOUBLE) END AS holdings,
    CAST(commission AS DOUBLE) AS commission,
    CAST(earned AS DOUBLE) AS other_revenue,
    CASE WHEN :has_turnover THEN CAST(turnover AS DOUBLE) END AS turnover,
    CAST(deposits AS DOUBLE) AS deposits,
    CAST(withdrawals AS DOUBLE) AS withdrawals,
    CAST(moved AS DOUBLE) AS moved,
    CAST(traded AS DOUBLE) AS traded,
    CAST(trade_count AS INTEGER) AS trades,
    CAST(GREATEST(transfer_count, 0) AS INTEGER) AS transfers,
    CAST(BIT_COUNT(traded_days) AS INTEGER) AS active_days,
    last_trade
FROM customer_sums
WHERE has_closing_balance OR has_closing_holdings OR has_movements OR last_fee IS NOT NULL OR has_orders
    OR has_moves OR has_earnings OR closing_products > 0
ORDER BY khh
