-- One row per customer who was open at some time in the window or has any row in it. Each amount is
-- rounded to the fen once, here, and profit comes from the rounded amounts, so every row adds up.
WITH everyone AS (
    SELECT khh FROM customer_list
    WHERE (khrq IS NULL OR khrq <= :closing) AND (xhrq IS NULL OR xhrq > :opening)
    UNION SELECT khh FROM cash_agreement
    UNION SELECT khh FROM holdings
    UNION SELECT khh FROM commissions
    UNION SELECT khh FROM trading
    UNION SELECT khh FROM securities_moved
),

rounded AS (
    SELECT
        everyone.khh,
        ROUND(COALESCE(opening_cash, 0) + COALESCE(opening_value, 0), 2) AS zczz1,
        ROUND(COALESCE(closing_cash, 0) + COALESCE(closing_value, 0), 2) AS zczz2,
        COALESCE(jycs, 0) AS jycs,
        COALESCE(ROUND(NULLIF(jjgx, 0), 2), 0) AS jjgx,
        GREATEST(COALESCE(cqcs, 0), 0) AS cqcs,
        COALESCE(ROUND(NULLIF(cqce, 0), 2), 0) AS cqce,
        COALESCE(khzl, '') AS khzl,
        COALESCE(channel_names.jyfs, '') AS jyfs,
        COALESCE(khxm, '') AS khxm,
        COALESCE(yyb, '') AS yyb,
        COALESCE(khjl, '') AS khjl,
        COALESCE(mdr, FALSE) AS mdr,
        COALESCE(xhrq <= :closing, FALSE) AS closed,
        COALESCE(ROUND(NULLIF(zqce, 0), 2), 0) AS zqce,
        COALESCE(recent_jycs, 0) AS recent_jycs,
        COALESCE(ROUND(NULLIF(recent_cqce, 0), 2), 0) AS recent_cqce,
        COALESCE(ROUND(NULLIF(recent_zqce, 0), 2), 0) AS recent_zqce,
        COALESCE(paid_in, 0) AS paid_in,
        customer_list.khh IS NOT NULL AS listed,
        cash.khh IS NOT NULL AS has_balance,
        COALESCE(positions_gained <> 0 AND securities_moved.khh IS NULL, FALSE) AS holdings_changed
    FROM everyone
    LEFT JOIN customer_list ON customer_list.khh = everyone.khh
    LEFT JOIN cash ON cash.khh = everyone.khh
    LEFT JOIN transfers ON transfers.khh = everyone.khh
    LEFT JOIN holdings ON holdings.khh = everyone.khh
    LEFT JOIN commissions ON commissions.khh = everyone.khh
    LEFT JOIN trading ON trading.khh = everyone.khh
    LEFT JOIN securities_moved ON securities_moved.khh = everyone.khh
    LEFT JOIN channel_names ON channel_names.channel = trading.channel
)

SELECT rounded.*, zczz2 - zczz1 - cqce - zqce AS ndyk
FROM rounded
