-- One row per row of {table} on the :days that several parts share, with those that they repeat kept once.
-- A row that stands twice in one file stays twice: it may be two fills, or two like fees.
SELECT
    MIN(part) AS part, MIN(place) AS place, MAX(unreadable) AS unreadable, {same}{any_of_others},
    MAX(rows_of_key) AS most_in_one_part
FROM (
    SELECT
        {table}.*,
        ROW_NUMBER() OVER (PARTITION BY part, {same} ORDER BY place) AS occurrence,
        COUNT(*) OVER (PARTITION BY part, {key}) AS rows_of_key
    FROM {table}
    WHERE rq IN :days
) AS numbered
GROUP BY {same}, occurrence
