-- One row per customer who was open at some time in the window or has any row in it. `customer_sums` has the
-- columns of sql/sums. Its amounts are rounded to the fen once, and profit comes from them, so every row adds up.
SELECT
    khh,
    opening_assets + opening_placed AS zczz1,
    closing_assets + closing_placed AS zczz2,
    trade_count AS jycs,
    commission AS jjgx,
    GREATEST(transfer_count, 0) AS cqcs,
    transferred AS cqce,
    moved AS zqce,
    zczz2 - zczz1 - cqce - zqce AS ndyk,
    COALESCE(customer_types.shown, '') AS khzl,
    COALESCE(channel_names.jyfs, '') AS jyfs,
    COALESCE(khxm, '') AS khxm,
    COALESCE(yyb, '') AS yyb,
    COALESCE(khjl, '') AS khjl,
    COALESCE(mdr, FALSE) AS mdr,
    COALESCE(xhrq <= :closing, khzt, FALSE) AS closed,
    recent_trades AS recent_jycs,
    recently_transferred AS recent_cqce,
    recently_moved AS recent_zqce,
    khrq, xhrq, turnover, closing_products,
    -- For the checks.
    CAST(paid_in AS DOUBLE) AS paid_in,
    CAST(traded AS DOUBLE) AS traded,
    CASE WHEN has_opening_holdings THEN CAST(opening_holdings AS DOUBLE) END AS opening_value,
    CASE WHEN has_closing_holdings THEN CAST(closing_holdings AS DOUBLE) END AS closing_value,
    cash_origin, holdings_origin, last_trade, last_fee, fill_count, has_opening_balance, has_closing_balance,
    customer_list.khh IS NOT NULL AS listed,
    has_opening_balance OR has_closing_balance OR has_movements AS has_account,
    positions_gained <> 0 AND NOT has_moves AS holdings_changed
FROM customer_sums
LEFT JOIN customer_list USING (khh)
LEFT JOIN channel_names ON channel_names.channel = main_channel
LEFT JOIN customer_types ON customer_types.khzl = customer_list.khzl
WHERE has_account OR has_opening_holdings OR has_closing_holdings OR last_fee IS NOT NULL OR has_orders
    OR has_moves OR has_earnings OR has_products
    OR listed AND (khrq IS NULL OR khrq <= :closing) AND COALESCE(xhrq > :opening, khzt IS NOT TRUE)
