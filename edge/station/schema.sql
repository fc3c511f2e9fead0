-- Rows are ordered by their numbers, never by their dates: a Pi's clock jumps.
CREATE TABLE terms (
    id INTEGER PRIMARY KEY,
    model TEXT NOT NULL,
    style TEXT NOT NULL,
    type TEXT NOT NULL,
    terms TEXT NOT NULL UNIQUE
);
CREATE TABLE inspections (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    first INTEGER,
    at TEXT NOT NULL,
    date_trusted INTEGER NOT NULL,
    lot TEXT NOT NULL,
    operator TEXT NOT NULL,
    purpose TEXT NOT NULL,
    lamp TEXT NOT NULL,
    verdict TEXT NOT NULL,
    terms_id INTEGER NOT NULL REFERENCES terms,
    findings TEXT NOT NULL,
    ruling TEXT NOT NULL,
    flagged INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX inspections_by_lot ON inspections (lot);
CREATE INDEX inspections_by_garment ON inspections (first) WHERE first IS NOT NULL;
CREATE INDEX inspections_in_trial ON inspections (terms_id) WHERE purpose = 'trial';
CREATE TABLE overrules (
    id INTEGER PRIMARY KEY,
    number INTEGER NOT NULL REFERENCES inspections,
    overrule TEXT NOT NULL
);
CREATE INDEX overrules_by_inspection ON overrules (number);
CREATE TABLE shift_checks (
    id INTEGER PRIMARY KEY,
    after INTEGER NOT NULL,
    passed INTEGER NOT NULL,
    shift_check TEXT NOT NULL
);
CREATE TABLE lots (
    name TEXT PRIMARY KEY,
    held INTEGER NOT NULL DEFAULT 0
);
-- Pictures are deleted in order of worth, the oldest first.
CREATE TABLE pictures (
    number INTEGER PRIMARY KEY REFERENCES inspections,
    bytes INTEGER NOT NULL,
    worth INTEGER NOT NULL
);
CREATE INDEX pictures_by_worth ON pictures (worth, number);
CREATE TABLE memory (
    key TEXT PRIMARY KEY,
    value TEXT NOT NULL
);
