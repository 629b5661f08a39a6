import type { Server } from 'node:http';
import { SAME_ORIGIN_PATH } from '../src/wire/signaling.js';
import type { SignalingOptions } from './service.js';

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
  const plugin = { configureServer: attach, configurePreviewServer: attach };
  return { name: 'hitconfirm:signaling', ...plugin };
}
