// Starts worker.ts when the server runs from its source, as in tests. The build puts worker.ts itself under this name.
import { register } from 'node:module';

register('../../scripts/source-hooks.js', import.meta.url);
await import('./worker.ts');
