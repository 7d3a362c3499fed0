-- One row per cash entry or reversal. Deposits and withdrawals are both positive, and net of their reversals.
-- `traded` is the cash that trades brought, which is negative for net buying.
SELECT
    khh, rate, TRUE AS has_movements,
    transferred, recently_transferred, paid_in, deposits, deposits - transferred AS withdrawals, traded, transfer_count
FROM (
    SELECT
        khh, bz, COALESCE(transferred, 0) AS transferred,
        CASE WHEN rq > :recent THEN COALESCE(transferred, 0) ELSE 0 END AS recently_transferred,
        COALESCE(paid_in, 0) AS paid_in, COALESCE(paid_in, 0) AS deposits, COALESCE(traded, 0) AS traded, transfer_count
    FROM cash_flows
    WHERE rq > :opening AND rq <= :closing

    UNION ALL

    SELECT
        khh, bz, CASE WHEN is_transfer THEN amount ELSE 0 END AS transferred,
        -- Undoing an older deposit of this window is not a recent withdrawal.
        CASE WHEN original_rq > :opening AND original_rq <= :recent THEN 0 WHEN rq > :recent THEN transferred ELSE 0 END,
        GREATEST(transferred, 0), LEAST(transferred, 0), 0,
        CASE WHEN is_transfer AND is_first AND (original_rq > :opening OR by_wording AND is_orphan) THEN -1 ELSE 0 END
    FROM reversals
    WHERE rq > :opening
) AS movements
JOIN rates USING (bz)
