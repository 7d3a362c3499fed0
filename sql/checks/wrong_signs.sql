-- Deposits below zero and withdrawals above it that undo no row of the same customer, day and size.
WITH movements AS (
    SELECT
        part, place, khh, rq, bz, zydm, fsje,
        CASE WHEN zydm IN :deposits AND fsje < 0 OR zydm IN :withdrawals AND fsje > 0 THEN 1 ELSE 0 END AS wrong
    FROM zjbd
    WHERE czlsh IS NULL AND rq > :opening AND rq <= :closing AND (zydm IN :deposits OR zydm IN :withdrawals)
),

paired AS (
    SELECT movements.*, SUM(2 * wrong - 1) OVER (PARTITION BY khh, rq, bz, zydm, ABS(fsje)) AS unpaired
    FROM movements
)

SELECT part, place, khh, rq, fsje AS shown, COUNT(*) OVER (PARTITION BY part) AS row_count
FROM paired
WHERE wrong = 1 AND unpaired > 0
ORDER BY part, place, rq, khh
LIMIT :most
