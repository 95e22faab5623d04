/**
 * MIGRATIONS[n] takes a catalog from format n to n + 1, and the format is kept in `user_version`.
 * An entry that has been released never changes.
 */
export const MIGRATIONS = [
  `
  -- The folders that the user gave, and those inside them that the user had Kith forget.
  CREATE TABLE roots (path TEXT PRIMARY KEY, state TEXT NOT NULL /* online, offline, forgotten */) WITHOUT ROWID;
  CREATE TABLE tables (id INTEGER PRIMARY KEY AUTOINCREMENT, path TEXT NOT NULL UNIQUE, stamp TEXT, options TEXT NOT NULL);
  CREATE TABLE skipped (origin TEXT NOT NULL /* a root or a table */, file TEXT NOT NULL, reason TEXT NOT NULL);

  CREATE TABLE folders (
    id INTEGER PRIMARY KEY,
    path TEXT NOT NULL UNIQUE,
    key TEXT NOT NULL, -- in NFC, ending with a separator
    device REAL,
    mounted INTEGER NOT NULL DEFAULT 0 -- on another drive than its root
  );
  CREATE INDEX folders_by_key ON folders (key);

  CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT, -- never used twice, since the journal follows a file by it
    folder INTEGER NOT NULL,
    name TEXT NOT NULL,
    key TEXT NOT NULL, -- the name in NFC and lower case
    state TEXT NOT NULL, -- online, offline, missing, imported
    stamp TEXT NOT NULL, -- size and times when last read
    sidecar_stamp TEXT NOT NULL,
    content INTEGER NOT NULL,
    raw INTEGER NOT NULL,
    camera TEXT,
    taken_at REAL, -- the camera's clock as if it were UTC, in milliseconds
    date REAL, -- taken_at, or else the modification time
    sources TEXT NOT NULL -- JSON; see sources.ts
  );
  CREATE UNIQUE INDEX files_by_folder ON files (folder, name);
  CREATE INDEX files_by_key ON files (key);
  CREATE INDEX files_by_shot ON files (floor(taken_at / 1000), key) WHERE taken_at IS NOT NULL;
  CREATE INDEX files_by_content ON files (content);

  -- Contents and pictures are never deleted: they tie decisions to image data that may come back.
  CREATE TABLE contents (
    id INTEGER PRIMARY KEY,
    hash BLOB NOT NULL UNIQUE,
    picture INTEGER NOT NULL,
    width INTEGER,
    height INTEGER
  );
  CREATE INDEX contents_by_picture ON contents (picture);
  CREATE TABLE signatures (content INTEGER PRIMARY KEY, data BLOB NOT NULL); -- see duplicates/signature.ts

  CREATE TABLE pictures (
    id INTEGER PRIMARY KEY,
    file INTEGER, -- the file that stands for it; null while it has none
    content INTEGER, -- that file's
    revision INTEGER NOT NULL DEFAULT 0 -- the edit that last changed it; indexes catch up by this
  );
  CREATE INDEX pictures_by_revision ON pictures (revision);

  CREATE TABLE spaces (id INTEGER PRIMARY KEY, name TEXT NOT NULL, generation TEXT NOT NULL, UNIQUE (name, generation));
  CREATE TABLE vectors (content INTEGER NOT NULL, space INTEGER NOT NULL, data BLOB NOT NULL, UNIQUE (content, space));
  CREATE TABLE text_vectors (hash BLOB PRIMARY KEY, data BLOB NOT NULL);
  CREATE TABLE learned (name TEXT PRIMARY KEY, version TEXT NOT NULL, serial INTEGER NOT NULL, value BLOB NOT NULL);
  -- What each picture is in one fit of the retrieval model; see codes.ts. Only the current fit's rows are read.
  CREATE TABLE codes (
    fit INTEGER,
    picture INTEGER,
    features INTEGER NOT NULL, -- a bit for each iIBP feature
    cluster INTEGER, -- of its keywords
    PRIMARY KEY (fit, picture)
  ) WITHOUT ROWID;

  CREATE TABLE keywords (
    id INTEGER PRIMARY KEY,
    parent INTEGER NOT NULL, -- 0 at the top
    key TEXT NOT NULL,
    name TEXT NOT NULL,
    listed INTEGER NOT NULL DEFAULT 0, -- in a vocabulary that the user gave
    private INTEGER NOT NULL DEFAULT 0,
    never_suggest INTEGER NOT NULL DEFAULT 0,
    synonyms TEXT NOT NULL DEFAULT '[]',
    outside_id TEXT,
    exports_parents INTEGER NOT NULL DEFAULT 1, -- Lightroom's "Export Containing Keywords"
    exports_synonyms INTEGER NOT NULL DEFAULT 1,
    UNIQUE (key, parent)
  );
  CREATE INDEX keywords_by_parent ON keywords (parent);
  CREATE TABLE spellings (keyword INTEGER, name TEXT, uses INTEGER NOT NULL, PRIMARY KEY (keyword, name)) WITHOUT ROWID;
  -- What each vocabulary and Lightroom catalog, as a row of "tables", last said of a keyword. See terms.ts.
  CREATE TABLE terms (keyword INTEGER, source INTEGER, said TEXT NOT NULL, PRIMARY KEY (keyword, source)) WITHOUT ROWID;

  -- The log: the one thing here that can't be rebuilt. No row is ever deleted. See actions.ts and decisions.ts.
  CREATE TABLE actions (
    id INTEGER PRIMARY KEY,
    kind TEXT NOT NULL,
    time INTEGER NOT NULL, -- in milliseconds
    details TEXT NOT NULL, -- JSON, whose shape is the kind's own
    undone_by INTEGER
  );
  CREATE TABLE decisions (
    id INTEGER PRIMARY KEY,
    action INTEGER NOT NULL,
    picture INTEGER NOT NULL,
    field TEXT NOT NULL,
    keyword INTEGER NOT NULL, -- 0 where the field isn't about a keyword
    role TEXT NOT NULL, -- set, revert, yield
    value TEXT,
    prior TEXT, -- what the files said before Kith had a say
    pending INTEGER NOT NULL,
    in_files INTEGER NOT NULL -- it has reached at least one file
  );
  CREATE INDEX decisions_by_picture ON decisions (picture, field, keyword);
  CREATE INDEX decisions_by_action ON decisions (action, picture);

  -- Each replacement of a user's file, entered before it happens. See journal.ts.
  CREATE TABLE journal (
    id INTEGER PRIMARY KEY,
    action INTEGER NOT NULL,
    state TEXT NOT NULL, -- open, done, undone
    file INTEGER NOT NULL,
    content INTEGER NOT NULL,
    source TEXT NOT NULL, -- embedded, own, shared
    path TEXT NOT NULL,
    temporary TEXT NOT NULL,
    hash BLOB, -- of the new bytes; null where the file is removed
    patch BLOB, -- turns the new bytes into the old; null where there was no file
    details TEXT NOT NULL
  );
  CREATE INDEX journal_by_action ON journal (action);
  CREATE INDEX journal_open ON journal (content) WHERE state = 'open';
  CREATE INDEX journal_by_file ON journal (file);
  CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

  -- These three follow from a picture's files and decisions; see refresh.ts.
  CREATE TABLE unwritten (picture INTEGER PRIMARY KEY, decisions INTEGER NOT NULL);
  CREATE TABLE picture_keywords (
    picture INTEGER,
    keyword INTEGER,
    origin TEXT NOT NULL, -- file, accepted, automatic, rejected
    position INTEGER NOT NULL,
    PRIMARY KEY (picture, keyword)
  ) WITHOUT ROWID;
  CREATE INDEX picture_keywords_by_keyword ON picture_keywords (keyword, origin);
  CREATE VIRTUAL TABLE words USING fts5 (
    keywords, captions, names,
    content = '', contentless_delete = 1, tokenize = "unicode61 remove_diacritics 2 categories 'L* N* Co M*'"
  );
  -- A large import then writes one segment a transaction, and has fewer to merge.
  INSERT INTO words (words, rank) VALUES ('hashsize', 16777216);
  `,
  `
  ALTER TABLE folders ADD COLUMN real_path TEXT /* with links resolved, where that is another path */;
  CREATE INDEX folders_by_real_path ON folders (real_path) WHERE real_path IS NOT NULL;
  CREATE INDEX files_by_date ON files (date) WHERE date IS NOT NULL;
  ALTER TABLE tables ADD COLUMN applied INTEGER NOT NULL DEFAULT 0 /* some file may have a row of it */;
  UPDATE tables SET applied = 1;

  -- Keyword paths as files spell them, in JSON. See stored-sources.ts.
  CREATE TABLE spelt_paths (id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE);

  -- The rows behind picture_keywords. An origin is a number here, of which the commonest takes no bytes.
  CREATE TABLE standings (
    picture INTEGER,
    keyword INTEGER,
    standing INTEGER NOT NULL, -- 0 file, 1 accepted, 2 automatic, 3 rejected
    position INTEGER NOT NULL,
    PRIMARY KEY (picture, keyword)
  ) WITHOUT ROWID;
  INSERT INTO standings SELECT picture, keyword,
    CASE origin WHEN 'file' THEN 0 WHEN 'accepted' THEN 1 WHEN 'automatic' THEN 2 ELSE 3 END, position
    FROM picture_keywords;
  DROP TABLE picture_keywords;
  CREATE INDEX standings_by_keyword ON standings (keyword, standing);
  CREATE VIEW picture_keywords AS SELECT picture, keyword,
    CASE standing WHEN 0 THEN 'file' WHEN 1 THEN 'accepted' WHEN 2 THEN 'automatic' ELSE 'rejected' END AS origin, position
    FROM standings;

  -- Counts that would otherwise take a pass over every picture. See counts.ts.
  CREATE TABLE totals (pictures INTEGER NOT NULL, keyworded INTEGER NOT NULL, teachers INTEGER NOT NULL);
  INSERT INTO totals VALUES (
    (SELECT count(file) FROM pictures),
    (SELECT count(DISTINCT picture) FROM standings WHERE standing != 3),
    (SELECT count(DISTINCT picture) FROM standings WHERE standing != 2)
  );
  CREATE TABLE keyword_counts (keyword INTEGER PRIMARY KEY, given INTEGER NOT NULL, automatic INTEGER NOT NULL);
  INSERT INTO keyword_counts SELECT keyword, sum(standing < 2), sum(standing = 2) FROM standings GROUP BY keyword;
  ALTER TABLE files ADD COLUMN bare INTEGER NOT NULL DEFAULT 0 /* its picture has no keywords */;
  UPDATE files SET bare = 1 WHERE NOT EXISTS (
    SELECT 1 FROM contents JOIN standings USING (picture) WHERE contents.id = files.content AND standing != 3
  );
  CREATE TABLE file_counts (
    folder INTEGER,
    state TEXT,
    files INTEGER NOT NULL,
    bare INTEGER NOT NULL,
    PRIMARY KEY (folder, state)
  ) WITHOUT ROWID;
  INSERT INTO file_counts SELECT folder, state, count(*), sum(bare) FROM files GROUP BY folder, state;
  CREATE TRIGGER file_added AFTER INSERT ON files BEGIN
    INSERT INTO file_counts VALUES (new.folder, new.state, 1, new.bare)
      ON CONFLICT DO UPDATE SET files = files + 1, bare = bare + new.bare;
  END;
  CREATE TRIGGER file_removed AFTER DELETE ON files BEGIN
    UPDATE file_counts SET files = files - 1, bare = bare - old.bare WHERE folder = old.folder AND state = old.state;
  END;
  CREATE TRIGGER file_changed AFTER UPDATE OF folder, state, bare ON files BEGIN
    UPDATE file_counts SET files = files - 1, bare = bare - old.bare WHERE folder = old.folder AND state = old.state;
    INSERT INTO file_counts VALUES (new.folder, new.state, 1, new.bare)
      ON CONFLICT DO UPDATE SET files = files + 1, bare = bare + new.bare;
  END;
  `,
];
