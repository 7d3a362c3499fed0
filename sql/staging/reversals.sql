-- One row per reversal in the window. It takes the class of the row that it reverses, and the
-- opposite sign, whatever its own code and sign are.
WITH originals AS (
    SELECT khh, rq, lsh, zydm, fsje, czlsh
    FROM zjbd
    WHERE :has_reversals AND lsh IN (SELECT czlsh FROM zjbd WHERE czlsh IS NOT NULL)
),

numbered AS (
    SELECT khh, rq, zjzh, bz, zydm, fsje, czlsh, ROW_NUMBER() OVER (ORDER BY khh) AS reversal
    FROM zjbd
    WHERE :has_reversals AND czlsh IS NOT NULL AND rq > :opening AND rq <= :closing
),

-- Serial numbers may start again each day, so the latest match is the one.
candidates AS (
    SELECT
        r.khh, r.rq, r.zjzh, r.bz, r.czlsh,
        COALESCE(o.zydm, r.zydm) AS zydm,
        CASE WHEN o.fsje > 0 THEN -ABS(r.fsje) WHEN o.fsje < 0 THEN ABS(r.fsje) ELSE r.fsje END AS amount,
        CASE WHEN o.czlsh IS NULL AND o.fsje <> 0 THEN o.rq END AS original_rq,
        ROW_NUMBER() OVER (
            PARTITION BY r.reversal ORDER BY o.rq DESC, ABS(ABS(o.fsje) - ABS(r.fsje)), o.zydm, o.fsje
        ) AS choice
    FROM numbered AS r
    LEFT JOIN originals AS o ON o.khh = r.khh AND o.lsh = r.czlsh AND o.rq <= r.rq
        AND (o.czlsh IS NULL OR o.czlsh <> o.lsh)
)

SELECT
    khh, rq, zjzh, bz, zydm, amount, original_rq,
    ROW_NUMBER() OVER (PARTITION BY khh, czlsh, original_rq, zydm ORDER BY rq) AS attempt
FROM candidates
WHERE choice = 1
