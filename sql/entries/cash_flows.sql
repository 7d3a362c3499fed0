-- One row per cash movement, but for reversals, which are left to cash_events.
SELECT
    khh, zjzh, bz, rq, part AS origin,
    fsje AS moved,
    CASE WHEN is_memo = 1 THEN fsje END AS memo,
    CASE WHEN is_trade = 1 THEN fsje END AS traded,
    CASE WHEN is_transfer = 1 THEN fsje END AS transferred,
    CASE WHEN is_transfer = 1 AND fsje > 0 THEN fsje END AS paid_in,
    -- A deposit below zero or a withdrawal above it is a reversal that does not name its row.
    CASE
        WHEN is_transfer = 0 OR fsje = 0 THEN 0
        WHEN usual_sign = 1 AND fsje < 0 OR usual_sign = -1 AND fsje > 0 THEN -1
        ELSE 1
    END AS transfer_count,
    is_trade << {day_bit} AS paid_days
FROM zjbd
JOIN classes ON classes.zydm = zjbd.zydm
WHERE czlsh IS NULL AND is_reversal = 0
