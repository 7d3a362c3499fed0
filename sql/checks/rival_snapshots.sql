-- Accounts or holdings to which two files of one day give different figures.
SELECT piece, place, khh, rq, khh AS shown, COUNT(*) OVER (PARTITION BY piece) AS row_count
FROM (
    SELECT piece, place, khh, rq, MIN(piece) OVER (PARTITION BY khh, rq, {item}, bz) AS first_piece
    FROM {table}
    WHERE rq IN (:opening, :closing)
) AS items
WHERE piece <> first_piece
ORDER BY piece, place, rq, khh
LIMIT :most
