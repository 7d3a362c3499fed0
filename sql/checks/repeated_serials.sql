-- Cash movements that stand twice under one serial number: in two files that disagree, or alike in one.
WITH numbered AS (
    SELECT
        piece, place, khh, rq, fsje,
        MIN(piece) OVER (PARTITION BY khh, rq, lsh, zjzh, bz, zydm) AS first_piece,
        ROW_NUMBER() OVER (PARTITION BY khh, rq, lsh, zjzh, bz, zydm, fsje ORDER BY piece, place) AS occurrence
    FROM zjbd
    WHERE lsh IS NOT NULL AND rq > :opening AND rq <= :closing
        AND khh IN (SELECT khh FROM accounts WHERE ABS(difference) >= 0.005)
)

SELECT piece, place, khh, rq, fsje AS shown, COUNT(*) OVER (PARTITION BY piece) AS row_count
FROM numbered
WHERE piece <> first_piece OR occurrence > 1
ORDER BY piece, place, rq, khh
LIMIT :most
