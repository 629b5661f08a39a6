import type { Server } from 'node:http';
import { REBUILT_KEY, SAME_ORIGIN_PATH } from '../src/wire/signaling.js';
import type { SignalingOptions } from './service.js';

// A hidden tab reloads up to a second after the others, which is time enough for them to rejoin its match.
const NOTE_REBUILD: string = `import.meta.hot.on('vite:beforeFullReload', () => sessionStorage.setItem('${REBUILT_KEY}', 1));`;

/**
 * A plugin for Vite that runs signaling, with the relay, inside its dev server and its preview, where `playOnline` looks
 * by default. It takes the options of `attachSignaling`.
 */
export function signaling(options: SignalingOptions = {}): { name: string } {
  const attach = async ({ httpServer }: { readonly httpServer: Server | null }): Promise<void> => {
    // Under vitest, and as middleware, Vite has no server of its own.
    if (!httpServer) return;
    const { attachSignaling } = await import('./service.js');
    const own = await attachSignaling(httpServer, { path: SAME_ORIGIN_PATH, relay: true, ...options });
    httpServer.once('close', (): void => void own.close());
  };
  const script = { tag: 'script', attrs: { type: 'module' }, children: NOTE_REBUILD };
  const transformIndexHtml = {
    order: 'pre',
    handler: (_html: string, { server }: { readonly server?: object }): object[] => (server ? [script] : []),
  };
  const plugin = { configureServer: attach, configurePreviewServer: attach, transformIndexHtml };
  return { name: 'hitconfirm:signaling', ...plugin };
}
