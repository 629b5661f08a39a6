// The studio's own side: accounts, sessions and Glicko-2 ratings, in one SQLite file.
import { createHash, randomBytes, scrypt, timingSafeEqual } from 'node:crypto';
import { promisify } from 'node:util';
import { Glicko2 } from 'glicko2';
import { openDatabase } from './database.js';
import { isName, keyOf, NAME_RULE, tidy } from './names.js';

const SESSION_MS = 7 * 24 * 3_600_000;

const hashPassword = (password, salt) => promisify(scrypt)(password, salt, 32);
const hashToken = (token) => createHash('sha256').update(token).digest('hex');

export function openLadder(file) {
  const db = openDatabase(file);
  const run = (sql, ...values) => db.prepare(sql).run(values);
  const all = (sql, ...values) => db.prepare(sql).all(values);
  const playerNamed = (name) => all('SELECT * FROM players WHERE key = ?', keyOf(name))[0];

  /** Like `signIn`, it resolves to a session or to an `error` for the player to read. */
  async function signUp(typed, password) {
    const name = tidy(typed);
    if (!isName(name)) return { error: NAME_RULE };
    if (password.length < 8) return { error: 'A password has at least 8 characters.' };
    const salt = randomBytes(16).toString('hex');
    const row = [name, keyOf(name), salt, (await hashPassword(password, salt)).toString('hex')];
    const isNew = run('INSERT OR IGNORE INTO players (name, key, salt, hash) VALUES (?, ?, ?, ?)', ...row).changes > 0;
    return isNew ? openSession(name) : { error: 'That name is taken.' };
  }

  async function signIn(name, password) {
    const player = playerNamed(name);
    if (!player) return { error: 'No account has that name. Check it, or make a new account.' };
    const isRight = timingSafeEqual(await hashPassword(password, player.salt), Buffer.from(player.hash, 'hex'));
    return isRight ? openSession(player.name) : { error: 'That is not the password.' };
  }

  function openSession(user) {
    const token = randomBytes(32).toString('base64url');
    run('DELETE FROM sessions WHERE expires < ?', Date.now());
    run('INSERT INTO sessions VALUES (?, ?, ?)', hashToken(token), user, Date.now() + SESSION_MS);
    return { user, token };
  }

  /** Whether there was such a session. */
  const signOut = (token) => run('DELETE FROM sessions WHERE hash = ?', hashToken(token)).changes > 0;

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
        `UPDATE players SET rating = ?, deviation = ?, volatility = ?,
           fights = fights + 1, wins = wins + ?, losses = losses + ? WHERE name = ?`,
        ...[player.getRating(), player.getRd(), player.getVol()],
        ...[Number(scores[at] === 1), Number(scores[at] === 0), users[at]],
      );
    }
  });

  /** For a player who was not there to hear it. */
  function verdictOf(id, user = '') {
    const [match] = all('SELECT outcome, winner FROM matches WHERE id = ? AND ? IN (first, second)', id, user);
    return match && { outcome: match.outcome, winners: match.winner === null ? [] : [match.winner] };
  }

  /** The top 20, and then the user if it is not among them. One who has had no fight has no rank. */
  const board = (user = '') =>
    all(
      `SELECT rank, name, round(rating) AS rating, wins, losses
       FROM (SELECT *, iif(fights, row_number() OVER (ORDER BY fights = 0, rating DESC, key), NULL) AS rank FROM players)
       WHERE rank <= 20 OR name = ? ORDER BY rank NULLS LAST`,
      user,
    );

  return { signUp, signIn, signOut, authenticate, onResult, verdictOf, board, close: () => db.close() };
}
