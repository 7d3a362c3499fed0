-- One row per customer who must hold something at one end of the window, to judge by the other end, the
-- cash that they paid for trades and the securities that they moved. Prices may explain up to :part of it.
-- Nothing is expected of an account before it opens or after it closes.
SELECT
    khh, holdings_origin AS origin, CAST(NULL AS DATE) AS month, CAST(NULL AS DATE) AS day,
    TRUE AS expected, {this_end} IS NOT NULL AS found
FROM khxfzl
WHERE (:journal_has_trades OR jycs = 0)
    AND ({this_end} IS NOT NULL OR CASE WHEN :direction > 0 THEN NOT closed ELSE has_opening_balance END)
    AND COALESCE({other_end}, 0) + :direction * (zqce - traded)
        > GREATEST(1000, :part * GREATEST(COALESCE({other_end}, 0), ABS(traded), paid_in, zczz1))
