-- One row per row of the fees.
SELECT khh, bz, rq, yj AS gross, jyj AS net, 1 << {day_bit} AS charged_days
FROM khqsfy
