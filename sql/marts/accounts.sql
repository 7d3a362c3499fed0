-- One row per balance or movement of a cash account. An account's `gap`s add up to what its journal leaves unexplained.
SELECT
    khh, zjzh, bz,
    CASE WHEN rq = :opening THEN cash ELSE 0 END AS opening_cash,
    CASE WHEN rq = :closing THEN cash ELSE 0 END AS closing_cash,
    closing_cash - opening_cash AS gap
FROM balances

UNION ALL BY NAME

SELECT khh, zjzh, bz, moved, memo, -moved AS gap FROM cash_flows WHERE rq > :opening AND rq <= :closing

UNION ALL BY NAME

SELECT khh, zjzh, bz, amount AS moved, -amount AS gap FROM reversals
