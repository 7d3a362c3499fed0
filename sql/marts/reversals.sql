-- One row per reversal in the window. It takes the class of the row that it reverses, and the opposite
-- sign, whatever its own code and sign are. It names that row by serial, or else only by size.
WITH undoing AS MATERIALIZED (
    SELECT *, COALESCE(czlsh, CONCAT(bz, ' ', ABS(amount))) AS link, ROW_NUMBER() OVER () AS reversal
    FROM cash_events
    WHERE (czlsh IS NOT NULL OR zydm IN :reversals AND amount <> 0) AND rq > :opening AND rq <= :closing
),

originals AS (
    SELECT *, UNNEST([lsh, CASE WHEN is_plain THEN CONCAT(bz, ' ', ABS(amount)) END]) AS link
    FROM (
        SELECT *, czlsh IS NULL AND (zydm IN :reversals) IS NOT TRUE AS is_plain
        FROM cash_events
        WHERE khh IN (SELECT khh FROM undoing) AND (czlsh IS NULL OR czlsh IS DISTINCT FROM lsh)
    )
),

-- Serial numbers may start again each day, so the latest match is the one. Of other months only the
-- transfers may be at hand, so there the size has to fit too.
matched AS (
    SELECT r.reversal, o.zydm, o.amount, CASE WHEN o.is_plain AND o.amount <> 0 THEN o.rq END AS rq
    FROM originals AS o
    JOIN undoing AS r ON o.khh = r.khh AND o.link = r.link AND o.rq <= r.rq
    WHERE DATE_TRUNC('month', o.rq) = DATE_TRUNC('month', r.rq) OR ABS(r.amount) <= ABS(o.amount)
    QUALIFY ROW_NUMBER() OVER (
        PARTITION BY r.reversal
        ORDER BY
            r.czlsh IS NULL AND o.amount = r.amount,
            (r.czlsh IS NULL AND r.zydm IN :undoing_transfers AND o.zydm NOT IN :transfers) IS TRUE,
            o.rq DESC, ABS(ABS(o.amount) - ABS(r.amount)), (o.zydm IN :transfers) IS NOT TRUE, o.zydm, o.amount
    ) = 1
)

SELECT
    r.khh, r.rq, r.zjzh, r.bz, r.czlsh IS NULL AS by_wording, o.reversal IS NULL AS is_orphan,
    COALESCE(o.zydm, r.zydm) AS zydm,
    CASE WHEN o.amount > 0 THEN -ABS(r.amount) WHEN o.amount < 0 THEN ABS(r.amount) ELSE r.amount END AS amount,
    o.rq AS original_rq,
    COALESCE(o.zydm, r.zydm) IN :transfers OR (by_wording AND is_orphan) AS is_transfer,
    by_wording OR ROW_NUMBER() OVER (PARTITION BY r.khh, r.czlsh, o.rq, o.zydm ORDER BY r.rq) = 1 AS is_first
FROM undoing AS r
LEFT JOIN matched AS o ON o.reversal = r.reversal
