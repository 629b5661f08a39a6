import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

/** Lets the examples' own imports reach the source, as `paths` in tsconfig.json does. */
const alias = [
  { find: /^hitconfirm$/, replacement: fileURLToPath(new URL('src/index.ts', import.meta.url)) },
  { find: /^hitconfirm\/(.+)$/, replacement: fileURLToPath(new URL('src/$1.ts', import.meta.url)) },
];

export default defineConfig({
  test: {
    projects: [
      {
        resolve: { alias },
        test: { name: 'unit', include: ['test/**/*.test.js'], exclude: ['test/e2e/**'], testTimeout: 60_000 },
      },
      {
        test: {
          name: 'e2e',
          include: ['test/e2e/**/*.test.js'],
          testTimeout: 120_000,
          hookTimeout: 120_000,
          // These run in real time, so they get the machine to themselves.
          fileParallelism: false,
          sequence: { groupOrder: 1 },
        },
      },
    ],
  },
});
