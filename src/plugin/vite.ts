import type { Plugin, UserConfig } from 'vite';
import type { Project } from './project.js';
import { RUNTIME } from './transform.js';

/** What tracked modules need of Vite, beyond their transform. */
export const viteHooks = (project: Project): Partial<Plugin> => ({
  // Vite looks for dependencies before our transform. Found late, the runtime would cost a reload. It is bundled
  // only where the rest of the library is, as the two would otherwise each have a copy of what they share.
  config({ optimizeDeps: { include = [], exclude = [], noDiscovery } = {} }): UserConfig | undefined {
    const isFound = import.meta.url.includes('/node_modules/') && !noDiscovery && !exclude.includes('hitconfirm');
    return isFound || include.includes('hitconfirm') ? { optimizeDeps: { include: [RUNTIME] } } : undefined;
  },

  configResolved: ({ root }) => project.open(root),

  // A hot update runs a module and its importers again, which would leave two copies of their variables.
  handleHotUpdate({ modules, server }): [] | undefined {
    const rerun = new Set(modules);
    for (const module of rerun)
      if (!module.isSelfAccepting) for (const importer of module.importers) rerun.add(importer);
    if (![...rerun].some(({ id }) => id && project.isTracked(id))) return undefined;
    server.ws.send({ type: 'full-reload' });
    return [];
  },
});
