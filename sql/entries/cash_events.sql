-- One row per cash movement that must be matched with another, perhaps of another month: reversals, all
-- that they may reverse, and cash placed in repo or products.
SELECT zjbd.khh, rq, zjzh, bz, zjbd.zydm, lsh, czlsh, fsje AS amount
FROM zjbd
JOIN classes ON classes.zydm = zjbd.zydm
LEFT JOIN (
    SELECT DISTINCT khh FROM zjbd WHERE :has_reversals AND (czlsh IS NOT NULL OR zydm IN :reversals)
) AS reversing ON reversing.khh = zjbd.khh
WHERE is_placed = 1 OR (is_transfer = 1 AND :keeps_transfers) OR reversing.khh IS NOT NULL
