-- One row per row of {table}, with the rows that overlapping files repeat kept once.
SELECT {columns} FROM {table} WHERE rq NOT IN :days
UNION ALL
SELECT {columns} FROM distinct_rows
