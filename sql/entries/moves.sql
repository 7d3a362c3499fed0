-- One row per movement of securities in or out.
SELECT khh, bz, rq, sz AS moved
FROM zqbd
