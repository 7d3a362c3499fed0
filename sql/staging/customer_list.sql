-- One row per listed customer and description of them, from the best list that has them.
SELECT DISTINCT khh, khxm, khzl, yyb, khjl, mdr, khrq, xhrq, khzt
FROM khjbzl
