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
  ['GET /board', (request) => json(200, ladder.board(userOf(request)))],
  ['POST /verdict', withForm(({ id = '' }, request) => ladder.verdictOf(id, userOf(request)) ?? null)],
  ['POST /sign-up', withForm(({ name = '', password = '' }) => ladder.signUp(name, password))],
  ['POST /sign-in', withForm(({ name = '', password = '' }) => ladder.signIn(name, password))],
  ['POST /sign-out', (request) => json(200, ladder.signOut(tokenOf(request)))],
]);

const tokenOf = ({ headers }) => headers.authorization?.replace(/^Bearer /, '') ?? '';
const userOf = (request) => ladder.authenticate({ token: tokenOf(request) }).user;

function withForm(answer) {
  return async (request) => {
    const fits = request.headers['content-length'] <= MAX_FORM_BYTES;
    if (!fits) return json(413, { error: 'That is too long.' });
    const value = await answer(Object.fromEntries(new URLSearchParams(await text(request))), request);
    return json(value?.error ? 400 : 200, value);
  };
}

const server = createServer(async (request, response) => {
  try {
    // A page that has lost the server sends a HEAD, to learn whether its own network works.
    const method = request.method === 'HEAD' ? 'GET' : request.method;
    const route = routes.get(`${method} ${request.url.split('?')[0]}`);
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
  console.log(`The ladder is at http://${HOST}:${server.address().port}/. Open it twice, and sign up with two names.`);
});

for (const signal of ['SIGINT', 'SIGTERM']) {
  process.on(signal, async () => {
    // First, since it lets the matches that are still running finish.
    await signaling.close();
    ladder.close();
    process.exit();
  });
}
