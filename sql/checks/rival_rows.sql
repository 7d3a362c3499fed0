-- Rows about one order, serial, account or holding, of which no single part has them all.
SELECT part, place, khh, rq, khh AS shown, COUNT(*) OVER (PARTITION BY part) AS row_count
FROM (
    SELECT
        part, place, khh, rq,
        COUNT(*) OVER (PARTITION BY {key}) - MAX(most_in_one_part) OVER (PARTITION BY {key}) AS elsewhere,
        MIN({outcome}) OVER (PARTITION BY {key}) AS one_outcome,
        MAX({outcome}) OVER (PARTITION BY {key}) AS other_outcome
    FROM distinct_rows
    WHERE {keyed}
) AS compared
WHERE elsewhere > 0 AND (one_outcome <> other_outcome OR NOT :may_be_split)
ORDER BY rq, khh, part, place
LIMIT :most
