-- One row per customer who was open at some time in the window or has any row in it. Each amount is
-- rounded to the fen once, here, and profit comes from the rounded amounts, so every row adds up.
WITH rounded AS (
    SELECT
        khh,
        ROUND(COALESCE(opening_cash, 0) + COALESCE(opening_value, 0), 2) + COALESCE(opening_lent, 0)
            + COALESCE(opening_products, 0) AS zczz1,
        ROUND(COALESCE(closing_cash, 0) + COALESCE(closing_value, 0), 2) + COALESCE(closing_lent, 0)
            + COALESCE(closing_products, 0) AS zczz2,
        COALESCE(jycs, 0) AS jycs,
        COALESCE(ROUND(NULLIF(jjgx, 0), 2), 0) AS jjgx,
        GREATEST(COALESCE(cqcs, 0), 0) AS cqcs,
        COALESCE(ROUND(NULLIF(cqce, 0), 2), 0) AS cqce,
        COALESCE(customer_types.shown, '') AS khzl,
        COALESCE(channel_names.jyfs, '') AS jyfs,
        COALESCE(khxm, '') AS khxm,
        COALESCE(yyb, '') AS yyb,
        COALESCE(khjl, '') AS khjl,
        COALESCE(mdr, FALSE) AS mdr,
        COALESCE(xhrq <= :closing, khzt, FALSE) AS closed,
        COALESCE(ROUND(NULLIF(zqce, 0), 2), 0) AS zqce,
        COALESCE(recent_jycs, 0) AS recent_jycs,
        COALESCE(ROUND(NULLIF(recent_cqce, 0), 2), 0) AS recent_cqce,
        COALESCE(ROUND(NULLIF(recent_zqce, 0), 2), 0) AS recent_zqce,
        khrq, xhrq, turnover,
        COALESCE(closing_products, 0) AS closing_products,
        -- For the checks.
        COALESCE(paid_in, 0) AS paid_in,
        COALESCE(traded, 0) AS traded,
        CAST(opening_value AS DOUBLE) AS opening_value,
        CAST(closing_value AS DOUBLE) AS closing_value,
        cash_origin, holdings_origin, last_trade, last_fee,
        customer_list.khh IS NOT NULL AS listed,
        cash.khh IS NOT NULL AS has_account,
        opening_cash IS NOT NULL AS has_opening_balance,
        closing_cash IS NOT NULL AS has_closing_balance,
        COALESCE(positions_gained <> 0 AND securities_moved.khh IS NULL, FALSE) AS holdings_changed
    FROM customer_list
    FULL JOIN cash USING (khh)
    FULL JOIN securities USING (khh)
    FULL JOIN commissions USING (khh)
    FULL JOIN trading USING (khh)
    FULL JOIN securities_moved USING (khh)
    FULL JOIN products USING (khh)
    FULL JOIN (SELECT DISTINCT khh FROM other_revenue) AS earning USING (khh)
    LEFT JOIN lent USING (khh)
    LEFT JOIN channel_names ON channel_names.channel = trading.channel
    LEFT JOIN customer_types ON customer_types.khzl = customer_list.khzl
    WHERE COALESCE(cash.khh, securities.khh, commissions.khh, trading.khh, securities_moved.khh) IS NOT NULL
        OR COALESCE(products.khh, earning.khh) IS NOT NULL
        OR (khrq IS NULL OR khrq <= :closing) AND COALESCE(xhrq > :opening, khzt IS NOT TRUE)
)

SELECT rounded.*, zczz2 - zczz1 - cqce - zqce AS ndyk
FROM rounded
