-- Schema 1 of a project file. Every later bushu opens it: a change needs a new number and a migration.

-- Values are JSON. `name` and `file_name` are strings, and `multi_label` is a Boolean.
-- `columns` says how the upload was read into `rows`, and `lang` is the language of its texts.
-- `rows_version` counts the changes to `rows`, and `revision` those to the labels.
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

-- One row: the file as it came.
CREATE TABLE upload (sha256 TEXT NOT NULL, content BLOB NOT NULL);

CREATE TABLE rows (
    id INTEGER PRIMARY KEY,          -- from 0, with no gaps
    number INTEGER NOT NULL,         -- as the spreadsheet numbers it
    text TEXT NOT NULL,
    group_name TEXT NOT NULL,
    day TEXT,                        -- 2026-03-05
    is_date_unread INTEGER NOT NULL, -- the cell is neither blank nor a date
    draw INTEGER                     -- its place in one random order, from 0; NULL with no text
);

-- `words` is a JSON list.
CREATE TABLE topics (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, words TEXT NOT NULL);

-- Merging and deleting change no label, so either can be reversed at any time.
CREATE TABLE categories (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    merged_into INTEGER,
    is_deleted INTEGER NOT NULL DEFAULT 0
);

-- A row that a person has dealt with. With no `labels`, no category applies, unless it was skipped.
CREATE TABLE answers (
    row INTEGER PRIMARY KEY REFERENCES rows,
    source TEXT NOT NULL CHECK (source IN ('studio', 'column', 'skipped'))
);
CREATE TABLE labels (
    row INTEGER NOT NULL REFERENCES answers ON DELETE CASCADE,
    category INTEGER NOT NULL REFERENCES categories,
    PRIMARY KEY (row, category)
) WITHOUT ROWID;

-- For undo. `before` is a JSON object with what the action replaced: any of `multi_label`,
-- `categories` as that table's rows, and `answers` as [row, source or null, [category, ...]].
CREATE TABLE history (id INTEGER PRIMARY KEY AUTOINCREMENT, before TEXT NOT NULL);

-- Results that can be worked out again. One whose `key` is not the expected one is renewed.
CREATE TABLE caches (name TEXT PRIMARY KEY, key TEXT NOT NULL, content BLOB NOT NULL);
