-- One row per customer, cash account, currency and {stretch} of days. Reversals are left to cash_events.
SELECT
    khh, zjzh, bz, MAX(rq) AS rq, MIN(part) AS origin,
    SUM(fsje) AS moved,
    SUM(CASE WHEN is_memo = 1 THEN fsje ELSE 0 END) AS memo,
    SUM(CASE WHEN is_trade = 1 THEN fsje ELSE 0 END) AS traded,
    SUM(CASE WHEN is_transfer = 1 THEN fsje ELSE 0 END) AS transferred,
    SUM(CASE WHEN is_transfer = 1 AND fsje > 0 THEN fsje ELSE 0 END) AS paid_in,
    -- A deposit below zero or a withdrawal above it is a reversal that does not name its row.
    SUM(
        CASE
            WHEN is_transfer = 0 OR fsje = 0 THEN 0
            WHEN usual_sign = 1 AND fsje < 0 OR usual_sign = -1 AND fsje > 0 THEN -1
            ELSE 1
        END
    ) AS transfer_count,
    BIT_OR(is_trade << {day_bit}) AS paid_days
FROM zjbd
JOIN classes ON classes.zydm = zjbd.zydm
WHERE czlsh IS NULL AND is_reversal = 0
GROUP BY khh, zjzh, bz, {stretch}
