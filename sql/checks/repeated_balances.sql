-- Rows of a cash snapshot that give a second balance for one named account and currency.
SELECT piece, place, khh, rq, zjye AS shown, COUNT(*) OVER (PARTITION BY piece) AS row_count
FROM (
    SELECT
        piece, place, khh, rq, zjye,
        ROW_NUMBER() OVER (PARTITION BY khh, rq, zjzh, bz ORDER BY piece, place, zjye) AS occurrence
    FROM khzj
    WHERE rq IN (:opening, :closing) AND zjzh <> '' AND zjye <> 0
) AS numbered
WHERE occurrence > 1 AND khh IN (SELECT khh FROM accounts WHERE ABS(difference) >= 0.005)
ORDER BY piece, place, rq, khh
LIMIT :most
