-- One row per listed customer. Counter systems write a date of 1900 or before for "none".
SELECT DISTINCT
    khh, khxm, khzl, yyb, khjl, mdr, khrq,
    CASE WHEN xhrq > DATE '1900-12-31' THEN xhrq END AS xhrq
FROM khjbzl
