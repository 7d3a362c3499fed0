-- One row per row of the other revenue.
SELECT khh, bz, lb, rq, je AS earned
FROM qtsr
