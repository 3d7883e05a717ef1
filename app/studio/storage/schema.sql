-- Schema 2 of a project file. Every later bushu opens it: a change needs a new number and a migration.

-- Values are JSON. `name` is a string, `multi_label` a Boolean, and `measure` is "complaints" or
-- "mentions". `next_row` is the id of the next new row, and `revision` counts all changes.
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

-- `columns` is a JSON object that says how the file is read, or NULL until a person has said so.
CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    sha256 TEXT NOT NULL,
    columns TEXT
);
-- Each file as it came.
CREATE TABLE uploads (file INTEGER PRIMARY KEY REFERENCES files ON DELETE CASCADE, content BLOB NOT NULL);

-- A row keeps its id whenever its file is read again, and so keeps what a person said of it.
CREATE TABLE rows (
    id INTEGER PRIMARY KEY,
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    sheet TEXT NOT NULL,     -- blank, unless several sheets are read together
    number INTEGER NOT NULL, -- as the spreadsheet numbers it
    draw REAL,               -- its place in one random order; NULL for a row that is left out
    text TEXT NOT NULL,
    cells TEXT NOT NULL,     -- a JSON list: the other columns, to show
    folded TEXT NOT NULL     -- the text and those cells, to search
);

-- A person's work is in the next five tables. Each has an id and then its values.

-- The codebook. `words` and `exceptions` are JSON lists. A deleted topic keeps its corrections.
CREATE TABLE topics (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('built_in', 'found', 'own')),
    words TEXT NOT NULL,
    exceptions TEXT NOT NULL,
    parent INTEGER,
    is_deleted INTEGER NOT NULL
);

-- `topics` is a JSON list of [topic, polarity], where null means that the row is not about it.
CREATE TABLE corrections (
    id INTEGER PRIMARY KEY REFERENCES rows ON DELETE CASCADE,
    sentiment TEXT,
    topics TEXT NOT NULL,
    is_counted INTEGER NOT NULL
);

-- `id` is a topic's, or a category's with a minus sign. `rule` is a digest of what gave the topic
-- its rows, and seeds the sample. `verdicts` is a JSON list of [row, whether it is right].
CREATE TABLE checks (id INTEGER PRIMARY KEY, rule TEXT NOT NULL, verdicts TEXT NOT NULL);

-- Merging and deleting change no label, so either can be reversed at any time.
CREATE TABLE categories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    merged_into INTEGER,
    is_deleted INTEGER NOT NULL
);

-- A row that a person labelled or skipped. `categories` is a JSON list. `is_complete` says that
-- it was given with several per text, so that no other category applies.
CREATE TABLE answers (
    id INTEGER PRIMARY KEY REFERENCES rows ON DELETE CASCADE,
    source TEXT NOT NULL CHECK (source IN ('studio', 'column', 'skipped')),
    categories TEXT NOT NULL,
    is_complete INTEGER NOT NULL
);

-- The latest actions. The page makes up `key`, so that one that is sent twice is done once.
-- `kind` and the JSON object `facts` say what was done. `changes` is a JSON list of
-- [table, id, values before, values after], where null stands for no such row.
CREATE TABLE history (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL,
    facts TEXT NOT NULL,
    is_undone INTEGER NOT NULL,
    changes TEXT NOT NULL
);

-- Results that can be worked out again. One whose `key` is not the expected one is renewed.
CREATE TABLE caches (name TEXT PRIMARY KEY, key TEXT NOT NULL, content BLOB NOT NULL);
