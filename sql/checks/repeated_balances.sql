-- Rows of a cash snapshot that give a second balance for one named account and currency of the :customers.
SELECT part, place, khh, rq, zjye AS shown, COUNT(*) OVER (PARTITION BY part) AS row_count
FROM (
    SELECT
        part, place, khh, rq, zjye,
        ROW_NUMBER() OVER (PARTITION BY khh, rq, zjzh, bz ORDER BY part, place, zjye) AS occurrence
    FROM khzj
    WHERE rq IN (:opening, :closing) AND zjzh <> '' AND zjye <> 0 AND khh IN :customers
) AS numbered
WHERE occurrence > 1
ORDER BY part, place, rq, khh
LIMIT :most
