// The studio's own side: accounts, sessions and Glicko-2 ratings, in one SQLite file.
import { createHash, randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import { promisify } from 'node:util';
import { Glicko2 } from 'glicko2';
import Database from 'libsql';

const SESSION_MS = 7 * 24 * 3_600_000;
const TABLES = `
  CREATE TABLE IF NOT EXISTS players (
    name TEXT PRIMARY KEY COLLATE NOCASE, salt TEXT, hash TEXT,
    rating REAL DEFAULT 1500, deviation REAL DEFAULT 350, volatility REAL DEFAULT 0.06,
    wins INTEGER DEFAULT 0, losses INTEGER DEFAULT 0);
  CREATE TABLE IF NOT EXISTS sessions (hash TEXT PRIMARY KEY, name TEXT, expires INTEGER);
  CREATE TABLE IF NOT EXISTS matches (id TEXT PRIMARY KEY, first TEXT, second TEXT, outcome TEXT, winner TEXT, replay BLOB);`;

const hashPassword = (password, salt) => promisify(scrypt)(password, salt, 32);
const hashToken = (token) => createHash('sha256').update(token).digest('hex');

export function openLadder(file) {
  const db = new Database(file);
  db.exec(TABLES);
  const run = (sql, ...values) => db.prepare(sql).run(values);
  const all = (sql, ...values) => db.prepare(sql).all(values);
  const playerNamed = (name) => all('SELECT * FROM players WHERE name = ?', name)[0];

  /** Makes the account if the name is free. Undefined for a wrong password. */
  async function signIn(name, password) {
    if (!playerNamed(name)) {
      const salt = randomBytes(16).toString('hex');
      const hash = (await hashPassword(password, salt)).toString('hex');
      run('INSERT OR IGNORE INTO players (name, salt, hash) VALUES (?, ?, ?)', name, salt, hash);
    }
    const player = playerNamed(name);
    if (!timingSafeEqual(await hashPassword(password, player.salt), Buffer.from(player.hash, 'hex'))) return undefined;
    const token = randomBytes(32).toString('base64url');
    run('DELETE FROM sessions WHERE expires < ?', Date.now());
    run('INSERT INTO sessions VALUES (?, ?, ?)', hashToken(token), player.name, Date.now() + SESSION_MS);
    return { user: player.name, token };
  }

  function authenticate({ token = '' }) {
    const [session] = all('SELECT name FROM sessions WHERE hash = ? AND expires > ?', hashToken(token), Date.now());
    return session ? { user: session.name, rating: playerNamed(session.name).rating } : false;
  }

  /** A report may come twice. Its id is stored in the same transaction as the ratings, so it counts once. */
  const onResult = db.transaction(({ id, users, outcome, winners, replay }) => {
    const row = [id, ...users, outcome, winners[0] ?? null, replay ? Buffer.from(replay) : null];
    const isNew = run('INSERT OR IGNORE INTO matches VALUES (?, ?, ?, ?, ?, ?)', ...row).changes > 0;
    if (!isNew || outcome === 'void') return;
    const scores = users.map((user) => (winners.length === 1 ? Number(winners[0] === user) : 0.5));
    const glicko = new Glicko2();
    const rated = users.map(playerNamed).map((it) => glicko.makePlayer(it.rating, it.deviation, it.volatility));
    glicko.updateRatings([[...rated, scores[0]]]);
    for (const [at, player] of rated.entries()) {
      run(
        'UPDATE players SET rating = ?, deviation = ?, volatility = ?, wins = wins + ?, losses = losses + ? WHERE name = ?',
        ...[player.getRating(), player.getRd(), player.getVol()],
        ...[Number(scores[at] === 1), Number(scores[at] === 0), users[at]],
      );
    }
  });

  const board = () =>
    all('SELECT name, round(rating) AS rating, wins, losses FROM players ORDER BY rating DESC, name LIMIT 20');

  return { signIn, authenticate, onResult, board, close: () => db.close() };
}
