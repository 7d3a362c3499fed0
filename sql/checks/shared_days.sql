-- One row per day on which some customer has rows in several parts of {table}. Only there can rows repeat.
SELECT DISTINCT rq
FROM (SELECT rq FROM {table} WHERE rq IN :days GROUP BY khh, rq HAVING MIN(part) < MAX(part)) AS shared
