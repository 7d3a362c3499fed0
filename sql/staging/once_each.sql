-- One row per row of {table}, with the rows that overlapping files repeat kept once. A row that stands
-- twice in one file stays twice: it may be two fills, or two like fees.
SELECT piece, place, unreadable, {same}{others} FROM {table} WHERE rq NOT IN :days

UNION ALL

SELECT MIN(piece), MIN(place), MAX(unreadable), {same}{any_of_others}
FROM (
    SELECT {table}.*, ROW_NUMBER() OVER (PARTITION BY piece, {same} ORDER BY place) AS occurrence
    FROM {table}
    WHERE rq IN :days
) AS numbered
GROUP BY {same}, occurrence
