-- One row per customer with deposits or withdrawals in the window. Amounts are yuan, not yet rounded.
WITH entries AS (
    SELECT
        khh, bz, fsje AS amount,
        CASE WHEN rq > :recent THEN fsje END AS recent_amount,
        NULL AS reversing_amount,
        -- A deposit below zero or a withdrawal above it is a reversal that does not name its row.
        CASE
            WHEN fsje = 0 THEN 0
            WHEN zydm IN :deposits AND fsje < 0 OR zydm IN :withdrawals AND fsje > 0 THEN -1
            ELSE 1
        END AS counted
    FROM zjbd
    WHERE zydm IN :transfers AND czlsh IS NULL AND rq > :opening AND rq <= :closing

    UNION ALL

    SELECT
        khh, bz, amount,
        -- Undoing an older deposit of this window is not a recent withdrawal.
        CASE WHEN original_rq > :opening AND original_rq <= :recent THEN NULL WHEN rq > :recent THEN amount END,
        amount,
        CASE WHEN original_rq > :opening AND attempt = 1 THEN -1 ELSE 0 END
    FROM reversals
    WHERE zydm IN :transfers
)

SELECT
    khh,
    CAST(SUM(counted) AS INTEGER) AS cqcs,
    SUM(CAST(amount AS DECIMAL(22, 4)) * rate) AS cqce,
    SUM(CASE WHEN amount > 0 THEN CAST(amount AS DECIMAL(22, 4)) * rate END) AS paid_in,
    SUM(CAST(recent_amount AS DECIMAL(22, 4)) * rate) AS recent_cqce,
    SUM(CAST(reversing_amount AS DECIMAL(22, 4)) * rate) AS reversing_amount
FROM entries
JOIN rates ON rates.bz = entries.bz
GROUP BY khh
