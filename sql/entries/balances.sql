-- One row per customer, snapshot, cash account and currency. Entries are what the book keeps of a table.
-- They are summed where the rows are, and their columns' names say how they add up: see months/entries.py.
SELECT khh, rq, zjzh, bz, MIN(part) AS origin, SUM(zjye) AS cash, SUM(COALESCE(fz, 0)) AS debt
FROM khzj
GROUP BY khh, rq, zjzh, bz
