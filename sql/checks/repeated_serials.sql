-- Cash movements of the :customers that stand twice, alike and under one serial number.
SELECT part, place, khh, rq, fsje AS shown, COUNT(*) OVER (PARTITION BY part) AS row_count
FROM (
    SELECT
        part, place, khh, rq, fsje,
        ROW_NUMBER() OVER (PARTITION BY khh, rq, lsh, zjzh, bz, zydm, fsje ORDER BY part, place) AS occurrence
    FROM zjbd
    WHERE lsh IS NOT NULL AND rq > :opening AND rq <= :closing AND khh IN :customers
) AS numbered
WHERE occurrence > 1
ORDER BY part, place, rq, khh
LIMIT :most
