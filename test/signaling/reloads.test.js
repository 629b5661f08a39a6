import { describe, expect, it, vi } from 'vitest';
import { WebSocket } from 'ws';
import { realRooms } from '../lobby/real-rooms.js';
import { asking, connect, enter, serve } from './clients.js';

/** A server whose `authenticate` keeps a client waiting until that has sent a request and gone. */
async function slowServer() {
  const waiting = [];
  const server = await serve({ authenticate: ({ token }) => !token || new Promise((pass) => waiting.push(pass)) });
  async function askAndGo(request) {
    const client = await connect(server, { hello: { auth: 'slow' } });
    client.send(request);
    await vi.waitFor(() => expect(waiting).toHaveLength(1));
    client.socket.close();
    await client.closed;
    return () => waiting[0](true);
  }
  return { server, askAndGo };
}

describe('a page that is reloaded before its request is carried out', () => {
  it('does not take the seat back from the page after it', async () => {
    const { server, askAndGo } = await slowServer();
    const { room, token } = await enter(server);
    const request = { type: 'resume', code: room.code, token, fresh: true };
    const authenticated = await askAndGo(request);
    const latest = await asking(server, request);
    authenticated();
    expect((await latest.ask({ type: 'set-member', ready: true })).type).toBe('done');
  });

  it('does not fill the room', async () => {
    const { server, askAndGo } = await slowServer();
    await enter(server);
    (await askAndGo({ type: 'enter', mode: 'join', code: 'dojo' }))();
    expect((await enter(server)).type).toBe('welcome');
  });

  it('keeps its seat if it aborts the call that takes it back', async () => {
    const { create, join, via } = await realRooms();
    const { id, token } = await create();
    const controller = new AbortController();
    class Interrupted extends WebSocket {
      emit(name, data, ...rest) {
        if (name === 'message' && Buffer.from(data).includes('welcome')) controller.abort();
        return super.emit(name, data, ...rest);
      }
    }
    const aborted = join({ token, signal: controller.signal, transport: via({ WebSocket: Interrupted }) });
    await expect(aborted).rejects.toMatchObject({ code: 'aborted' });
    expect(await join({ token })).toMatchObject({ id, resumed: true });
  });
});
