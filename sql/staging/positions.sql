-- One row per row of the holdings snapshots, with its market value in its own currency.
SELECT
    part, khh, rq, bz, zqdm, unreadable,
    CASE WHEN zxsz IS NULL THEN jydw ELSE :nothing END AS jydw,
    CASE
        WHEN zxsz IS NOT NULL THEN CAST(zxsz AS DECIMAL(26, 12))
        WHEN zqsl = 0 THEN 0
        ELSE CAST(CAST(zqsl AS DECIMAL(19, 4)) * zxj AS DECIMAL(26, 12))
    END AS market_value,
    CASE WHEN COALESCE(zxsz, zxj) = 0 AND zqsl <> 0 THEN 1 ELSE 0 END AS priced_at_zero
FROM tgk
