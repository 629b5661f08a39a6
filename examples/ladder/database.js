import Database from 'libsql';

/** A file's `user_version` is the number of these that it has had. Add to the list, and change none. */
const MIGRATIONS = [
  `CREATE TABLE IF NOT EXISTS players (
     name TEXT PRIMARY KEY COLLATE NOCASE, salt TEXT, hash TEXT,
     rating REAL DEFAULT 1500, deviation REAL DEFAULT 350, volatility REAL DEFAULT 0.06,
     wins INTEGER DEFAULT 0, losses INTEGER DEFAULT 0);
   CREATE TABLE IF NOT EXISTS sessions (hash TEXT PRIMARY KEY, name TEXT, expires INTEGER);
   CREATE TABLE IF NOT EXISTS matches (id TEXT PRIMARY KEY, first TEXT, second TEXT, outcome TEXT, winner TEXT, replay BLOB);`,
  // The names in such a file are ASCII, so `lower` gives their keys.
  `ALTER TABLE players ADD COLUMN key TEXT;
   ALTER TABLE players ADD COLUMN fights INTEGER DEFAULT 0;
   UPDATE players SET key = lower(name),
     fights = (SELECT count(*) FROM matches WHERE outcome IN ('decided', 'abandoned') AND name IN (first, second));
   CREATE UNIQUE INDEX players_by_key ON players (key);`,
];

export function openDatabase(file) {
  const db = new Database(file);
  const [{ user_version: version }] = db.prepare('PRAGMA user_version').all();
  for (const [at, migration] of MIGRATIONS.entries()) {
    if (at >= version) db.exec(`BEGIN; ${migration} PRAGMA user_version = ${at + 1}; COMMIT;`);
  }
  return db;
}
