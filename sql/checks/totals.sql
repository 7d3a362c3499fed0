-- One row: the customers' totals before rounding, and khxfzl's own.
SELECT *
FROM
    (SELECT SUM(opening_cash) AS opening_cash, SUM(closing_cash) AS closing_cash FROM cash) AS kept,
    (SELECT SUM(cqce) AS transferred, SUM(reversing_amount) AS reversing_amount FROM transfers) AS paid,
    (SELECT SUM(accounts) AS accounts, SUM(broken_accounts) AS broken_accounts FROM cash_agreement) AS agreed,
    (SELECT SUM(opening_value) AS opening_value, SUM(closing_value) AS closing_value FROM holdings) AS held,
    (SELECT SUM(jjgx) AS commission FROM commissions) AS fees,
    (SELECT SUM(filled_rows) AS filled_rows FROM trading) AS filled,
    (SELECT SUM(zqce) AS securities FROM securities_moved) AS moved,
    (SELECT COUNT(*) AS on_list FROM customer_list) AS list,
    (
        SELECT
            COUNT(*) AS customers, COUNT(CASE WHEN listed THEN 1 END) AS listed,
            MAX(LENGTH(khh)) AS longest_number,
            SUM(zczz1) AS zczz1, SUM(zczz2) AS zczz2, SUM(jycs) AS jycs, SUM(jjgx) AS jjgx,
            SUM(cqcs) AS cqcs, SUM(cqce) AS cqce, SUM(zqce) AS zqce
        FROM khxfzl
    ) AS result
