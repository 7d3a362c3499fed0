-- Reversals whose row was not found, first those that name none.
SELECT khh, rq, amount, by_wording FROM reversals WHERE is_orphan ORDER BY by_wording DESC, rq, khh LIMIT :most
