-- Names are ASCII, and sort by their bytes. A record's key may hold any character, so it is bytes.

CREATE TABLE tickhost.rooms (
    name text COLLATE "C" PRIMARY KEY,
    last_save bigint NOT NULL,
    next_entity bigint NOT NULL,
    next_session bigint NOT NULL
);

CREATE TABLE tickhost.saves (
    room text COLLATE "C",
    number bigint,
    tick bigint NOT NULL,
    utc_ms bigint NOT NULL,
    entities bigint NOT NULL,
    bytes bigint NOT NULL,
    pinned boolean NOT NULL,
    data bytea NOT NULL,
    PRIMARY KEY (room, number)
);

-- The default compression takes longer than all else in a save.
DO $$ BEGIN
    ALTER TABLE tickhost.saves ALTER data SET COMPRESSION lz4;
EXCEPTION WHEN feature_not_supported THEN
    ALTER TABLE tickhost.saves ALTER data SET STORAGE EXTERNAL;
END $$;

CREATE TABLE tickhost.records (key bytea PRIMARY KEY, value bytea NOT NULL);

-- The last change of each connection, so that one whose answer was lost can be sent again.
CREATE TABLE tickhost.writers (
    id bigint PRIMARY KEY,
    serial bigint NOT NULL,
    result bigint NOT NULL,
    at timestamptz NOT NULL
);

CREATE TABLE tickhost.hosts (id bigint PRIMARY KEY, url text NOT NULL, beat bigint NOT NULL, report text NOT NULL);

-- A row for each room that should be running. With no host, it waits for one.
CREATE TABLE tickhost.leases (
    name text COLLATE "C" PRIMARY KEY,
    host bigint REFERENCES tickhost.hosts ON DELETE SET NULL,
    token bigint NOT NULL,
    status text
) WITH (fillfactor = 70);
CREATE INDEX ON tickhost.leases (host);

-- Messages between hosts that are too large for a notification.
CREATE UNLOGGED TABLE tickhost.parcels (id bigint PRIMARY KEY, body text NOT NULL, at timestamptz NOT NULL);

-- For tokens, letters and parcels. A single server numbers its letters from the clock, and these come after them.
CREATE SEQUENCE tickhost.numbers;
SELECT setval('tickhost.numbers', (extract(epoch FROM now() + interval '1 day') * 1e6)::bigint);

-- Until the transaction ends. Unlike a row's lock, it also covers a row that isn't there.
CREATE FUNCTION tickhost.hold(name text, alone boolean) RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    IF alone THEN
        PERFORM pg_advisory_xact_lock(1414087499, hashtext(name));
    ELSE
        PERFORM pg_advisory_xact_lock_shared(1414087499, hashtext(name));
    END IF;
END $$;

-- One statement makes a whole change, so a host that stalls holds no lock. The steps that lock come first.
-- It returns a new save's number, 0, -1 for a conflict, or -2 for a lease that is gone.
CREATE FUNCTION tickhost.change(
    me bigint, writer bigint, turn bigint, steps text[], keys bytea[], payloads bytea[], amounts bigint[], facts bigint[]
) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    outcome bigint := 0;
    known tickhost.writers;
    subject text;
BEGIN
    INSERT INTO tickhost.writers VALUES (writer, 0, 0, now()) ON CONFLICT DO NOTHING;
    SELECT * INTO known FROM tickhost.writers WHERE id = writer FOR UPDATE;
    IF known.serial >= turn THEN
        RETURN known.result;
    END IF;

    FOR i IN 1 .. cardinality(steps) LOOP
        subject := encode(keys[i], 'escape');
        CASE steps[i]
        WHEN 'lock' THEN
            PERFORM tickhost.hold(subject, true);
        WHEN 'fence' THEN
            PERFORM tickhost.hold(coalesce(substring(subject FROM '^.*/'), ''), false), tickhost.hold(subject, false);
            IF amounts[i] <> coalesce((SELECT token FROM tickhost.leases WHERE name = subject AND host IS NOT NULL), 0) THEN
                outcome := -2;
            END IF;
        WHEN 'expect' THEN
            PERFORM tickhost.hold(subject, true);
            IF payloads[i] IS DISTINCT FROM (SELECT value FROM tickhost.records WHERE key = keys[i]) THEN
                outcome := -1;
            END IF;
        WHEN 'save' THEN
            INSERT INTO tickhost.rooms AS old VALUES (subject, 1, facts[4], facts[5])
            ON CONFLICT (name) DO UPDATE SET last_save = old.last_save + 1, next_entity = facts[4], next_session = facts[5]
            RETURNING last_save INTO outcome;
            INSERT INTO tickhost.saves
            VALUES (subject, outcome, facts[1], facts[2], facts[3], length(payloads[i]), false, payloads[i]);
        WHEN 'keep' THEN
            DELETE FROM tickhost.saves WHERE room = subject AND number IN (
                SELECT number FROM tickhost.saves WHERE room = subject AND NOT pinned ORDER BY number DESC OFFSET amounts[i]
            );
        WHEN 'put' THEN
            INSERT INTO tickhost.records VALUES (keys[i], payloads[i]) ON CONFLICT (key) DO UPDATE SET value = payloads[i];
        WHEN 'delete' THEN
            DELETE FROM tickhost.records WHERE key = keys[i];
        WHEN 'delete under' THEN
            DELETE FROM tickhost.records WHERE key >= keys[i] AND key < keys[i] || '\xff'::bytea;
        WHEN 'delete save' THEN
            DELETE FROM tickhost.saves WHERE room = subject AND number = amounts[i] AND NOT pinned;
        WHEN 'delete saves' THEN
            DELETE FROM tickhost.saves WHERE room = subject;
            DELETE FROM tickhost.rooms WHERE name = subject;
        WHEN 'delete saves under' THEN
            DELETE FROM tickhost.saves WHERE room >= subject AND room < subject || chr(127);
            DELETE FROM tickhost.rooms WHERE name >= subject AND name < subject || chr(127);
            DELETE FROM tickhost.leases WHERE name >= subject AND name < subject || chr(127);
        WHEN 'announce' THEN
            PERFORM pg_notify('tickhost', 'record ' || me || ' ' || subject);
        END CASE;
        EXIT WHEN outcome < 0;
    END LOOP;

    UPDATE tickhost.writers SET serial = turn, result = outcome, at = now() WHERE id = writer;
    RETURN outcome;
END $$;

-- Takes a lease that no other host has, if the record `parent` is there. With `own` it is a room's, whose record
-- becomes `fresh` if it has none and there are fewer than `most` under `family`.
CREATE FUNCTION tickhost.claim(
    subject text, me bigint, parent bytea, own bytea, fresh bytea, family bytea, most bigint,
    OUT outcome text, OUT number bigint, OUT holder text, OUT record bytea
) LANGUAGE plpgsql AS $$
DECLARE
    lease tickhost.leases;
BEGIN
    PERFORM tickhost.hold(coalesce(substring(subject FROM '^.*/'), ''), false), tickhost.hold(subject, true);
    SELECT * INTO lease FROM tickhost.leases WHERE name = subject;
    outcome := CASE WHEN FOUND THEN 'awaited' ELSE 'free' END;
    SELECT url INTO holder FROM tickhost.hosts WHERE id = lease.host AND id <> me;
    SELECT value INTO record FROM tickhost.records WHERE key = own;
    IF holder IS NOT NULL THEN
        outcome := 'held';
    ELSIF NOT EXISTS (SELECT FROM tickhost.hosts WHERE id = me) THEN
        outcome := 'stranger';
    ELSIF NOT EXISTS (SELECT FROM tickhost.records WHERE key = parent) OR own IS NOT NULL AND coalesce(record, fresh) IS NULL THEN
        outcome := 'missing';
    ELSIF own IS NOT NULL AND record IS NULL
        AND (SELECT count(*) FROM tickhost.records WHERE key >= family AND key < family || '\xff'::bytea) >= most THEN
        outcome := 'too many';
    ELSE
        IF own IS NOT NULL AND record IS NULL THEN
            INSERT INTO tickhost.records VALUES (own, fresh);
            outcome := 'created';
        END IF;
        number := nextval('tickhost.numbers');
        INSERT INTO tickhost.leases VALUES (subject, me, number, NULL)
        ON CONFLICT (name) DO UPDATE SET host = me, token = number;
    END IF;
END $$;

CREATE FUNCTION tickhost.announce(messages text[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    message text;
    parcel bigint;
BEGIN
    FOREACH message IN ARRAY messages LOOP
        IF octet_length(message) < 7900 THEN
            PERFORM pg_notify('tickhost', 'message ' || message);
        ELSE
            INSERT INTO tickhost.parcels VALUES (nextval('tickhost.numbers'), message, now()) RETURNING id INTO parcel;
            PERFORM pg_notify('tickhost', 'parcel ' || parcel);
        END IF;
    END LOOP;
END $$;
