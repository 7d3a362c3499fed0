-- One row per row of the cash snapshots, with what the customer owns once debt is paid.
SELECT
    piece, khh, rq, zjzh, bz, unreadable,
    zjye AS cash,
    zjye - COALESCE(fz, 0) AS net_cash
FROM khzj
