-- One row per part, day, currency, summary code and direction of the cash journal, reversals apart.
SELECT
    part, rq, bz, zydm AS code, direction, reversal,
    COUNT(*) AS row_count, SUM(fsje) AS amount, MAX(unreadable) AS unreadable
FROM (
    SELECT
        part, rq, bz, zydm, fsje, unreadable,
        CASE WHEN fsje > 0 THEN 1 WHEN fsje < 0 THEN -1 ELSE 0 END AS direction,
        CASE WHEN czlsh IS NULL THEN 0 ELSE 1 END AS reversal
    FROM zjbd
) AS movements
GROUP BY part, rq, bz, zydm, direction, reversal
