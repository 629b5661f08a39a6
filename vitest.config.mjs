// Which tests may run at the same time. docs/internals/testing.md explains the projects.
import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';

/** Lets the examples' own imports reach the source, as `paths` in tsconfig.json does. */
const alias = [
  { find: /^hitconfirm$/, replacement: fileURLToPath(new URL('src/index.ts', import.meta.url)) },
  { find: 'hitconfirm/plugin/runtime', replacement: fileURLToPath(new URL('src/plugin-runtime.ts', import.meta.url)) },
  { find: /^hitconfirm\/(.+)$/, replacement: fileURLToPath(new URL('src/$1.ts', import.meta.url)) },
];

const words = (text) => text.trim().split(/\s+/);
const inFolder = (folder) => `test/${folder}/**/*.test.js`;
const endToEnd = (names) => words(names).map((name) => `test/e2e/${name}.test.js`);

const UNIT_FOLDERS = words(`browser bytes examples gameplay input lobby match math physics protocol recovery replay
  rollback state testing training transport world`);
const OTHER_FOLDERS = ['test/*.test.js', inFolder(`!(${[...UNIT_FOLDERS, 'signaling', 'e2e'].join('|')})`)];

/** They are in the unit folders, but take too long for `npm run test:quick`. */
const LONG = words(`bytes/msgpack examples/* match/hints match/hints-limits match/hostile match/large-inputs
  match/losing-players match/save-interval match/schedules match/schedules/* match/timing physics/physics
  recovery/channels recovery/halts recovery/large-states recovery/outages replay/large-histories replay/replay-file
  replay/rejoin replay/spectators state/modules* world/types`).map((name) => `test/${name}.test.js`);

/** Nothing in them depends on how fast the machine is. */
const UNTIMED = endToEnd('browser-versions dockerfile package released-peers replay-cli world-process');

/** They run peers and servers in Node, and spend most of their time waiting. */
const NETWORK =
  endToEnd(`bans doctor doctor-nat every-browser lobby lobby-network-switch no-route on-demand ranked-guide ranked-processes relay
  room-links room-matches rooms-in-use searching turn webrtc-match webrtc-mesh webrtc-rooms`);

/** It shows that nothing listens on a UDP port, which a WebRTC peer of another test could have taken. */
const STUN = 'test/signaling/stun.test.js';

// The projects of one stage share its workers, and a stage begins when the one before it has ended.
const stage = (groupOrder, maxWorkers) => ({ maxWorkers, sequence: { groupOrder } });
const computing = stage(0, availableParallelism());
const waiting = stage(1, 4);
const alone = stage(2, 1);

const onSource = (test) => ({ resolve: { alias }, test: { testTimeout: 60_000, ...test } });
const onBuild = (test) => ({ test: { testTimeout: 120_000, hookTimeout: 120_000, ...test } });

export default defineConfig({
  test: {
    projects: [
      onBuild({ name: 'built', include: UNTIMED, ...computing }),
      onSource({ name: 'long', include: [...LONG, ...OTHER_FOLDERS], ...computing }),
      // Loading the library afresh for each file would take about as long as these tests.
      onSource({ name: 'unit', include: UNIT_FOLDERS.map(inFolder), exclude: LONG, isolate: false, ...computing }),
      onBuild({ name: 'network', include: NETWORK, ...waiting }),
      onSource({ name: 'signaling', include: [inFolder('signaling')], exclude: [STUN], ...waiting }),
      onSource({ name: 'stun', include: [STUN], ...alone }),
      onBuild({ name: 'alone', include: [inFolder('e2e')], exclude: [...UNTIMED, ...NETWORK], ...alone }),
    ],
  },
});
