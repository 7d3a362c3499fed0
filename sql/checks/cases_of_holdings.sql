-- One row per customer who must hold something at one end of the window, to judge by the other end, the
-- cash that they paid for trades and the securities that they moved. Prices may explain a part, not this much.
SELECT
    khh, holdings_origin AS origin, CAST(NULL AS DATE) AS month, CAST(NULL AS DATE) AS day,
    TRUE AS expected, {this_end} IS NOT NULL AS found
FROM khxfzl
WHERE (:journal_has_trades OR jycs = 0)
    AND COALESCE({other_end}, 0) + :direction * (zqce - traded)
        > GREATEST(1000, 0.3 * GREATEST(COALESCE({other_end}, 0), ABS(traded), paid_in))
