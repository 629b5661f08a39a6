// A ranked ladder. `npm run ladder` starts it; PORT, HOST and LADDER_DB change where it listens and what it keeps.
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { fileURLToPath } from 'node:url';
import { attachSignaling } from 'hitconfirm/server';
import { BUILT, buildLadder } from './build.js';
import { openLadder } from './ladder.js';

const { PORT = 8080, HOST = '127.0.0.1', LADDER_DB = fileURLToPath(new URL('ladder.db', BUILT)) } = process.env;
const MAX_FORM_BYTES = 4096;

await buildLadder();
const ladder = openLadder(LADDER_DB);

const json = (status, value) => [status, 'application/json', JSON.stringify(value)];
const file = (name, type) => async () => [200, type, await readFile(new URL(name, BUILT))];
const routes = new Map([
  ['GET /', file('index.html', 'text/html')],
  ['GET /main.js', file('main.js', 'text/javascript')],
  ['GET /ladder.css', file('ladder.css', 'text/css')],
  ['GET /board', () => json(200, ladder.board())],
  ['POST /sign-in', signIn],
]);

async function signIn(request) {
  const fits = request.headers['content-length'] <= MAX_FORM_BYTES;
  if (!fits) return json(413, { error: 'That is too long.' });
  const { name = '', password = '' } = Object.fromEntries(new URLSearchParams(await text(request)));
  if (!/^[\w-]{1,16}$/.test(name)) return json(400, { error: 'A name has up to 16 letters, digits and dashes.' });
  if (password.length < 8) return json(400, { error: 'A password has at least 8 characters.' });
  const session = await ladder.signIn(name, password);
  return session ? json(200, session) : json(401, { error: 'That name is taken, and has another password.' });
}

const server = createServer(async (request, response) => {
  try {
    const route = routes.get(`${request.method} ${request.url.split('?')[0]}`);
    const [status, type, body] = route ? await route(request) : json(404, { error: 'Not found.' });
    response.writeHead(status, { 'content-type': `${type}; charset=utf-8` }).end(body);
  } catch (error) {
    console.error(error);
    response.writeHead(500).end();
  }
});

const signaling = await attachSignaling(server, {
  authenticate: ladder.authenticate,
  ranked: { game: new URL('game.js', BUILT), onResult: ladder.onResult },
});

server.listen(PORT, HOST, () => {
  console.log(`The ladder is at http://${HOST}:${server.address().port}/. Open it twice, and sign in with two names.`);
});

for (const signal of ['SIGINT', 'SIGTERM']) {
  process.on(signal, async () => {
    // First, since it lets the matches that are still running finish.
    await signaling.close();
    ladder.close();
    process.exit();
  });
}
