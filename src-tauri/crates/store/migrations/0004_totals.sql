-- What has been settled in each quarter of an hour, so that checking a budget does not slow down as calls add up.
CREATE TABLE settled_totals (quarter INTEGER PRIMARY KEY, nanos INTEGER NOT NULL);
INSERT INTO settled_totals SELECT at / 900000, sum(nanos) FROM spending WHERE settled GROUP BY 1;

CREATE TRIGGER settling_adds_to_totals AFTER UPDATE OF settled ON spending WHEN new.settled AND NOT old.settled
BEGIN
    INSERT INTO settled_totals VALUES (new.at / 900000, new.nanos)
    ON CONFLICT (quarter) DO UPDATE SET nanos = nanos + excluded.nanos;
END;
