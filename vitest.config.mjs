// Which tests may run at the same time. docs/internals/testing.md explains the projects.
import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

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

// A stage takes the files of its list in this order, so the longest stand first.

/** They compute, and nothing in them depends on how fast the machine is. */
const UNTIMED =
  endToEnd(`package plugin physics-engines engines released-peers browser-versions replay-cli text ice-urls
  dockerfile memory64 world-process`);

/** They run peers and servers in Node, and spend most of their time waiting. */
const NETWORK = endToEnd(`relay every-browser doctor-nat ranked-processes doctor rooms-in-use webrtc-match webrtc-rooms
  lobby-queue room-matches lobby no-route searching lobby-network-switch turn ranked-guide bans on-demand room-links
  webrtc-mesh`);

/** They drive browsers, wait for conditions, and neither measure speed nor need the picture of a given frame. */
const BROWSERS = endToEnd(`nat back-button demo-flow demo-ways demo-lobby offline-games cross-browser existing-games
  physics-example demo layout continuity tutorial small-examples demo-controls released unloading reloads hints
  ladder your-game recipes webkit devtools keyboard demo-without-udp readme online-panel online-guides`);

/** They have short deadlines, but each needs less than a core. */
const DEADLINES = endToEnd('transport-contract ranked transport-recovery ranked-servers frozen-page');

const LISTED = [...UNTIMED, ...NETWORK, ...BROWSERS, ...DEADLINES];

/** It shows that nothing listens on a UDP port, which a WebRTC peer of another test could have taken. */
const STUN = 'test/signaling/stun.test.js';

// The projects of one stage share its workers, and a stage begins when the one before it has ended.
const stage = (groupOrder, maxWorkers) => ({ maxWorkers, sequence: { groupOrder } });
const computing = stage(0, availableParallelism());
const waiting = stage(1, 4);
const browsing = stage(2, Math.min(availableParallelism() + 1, 4));
const paired = stage(3, Math.min(availableParallelism(), 2));
const alone = stage(4, 1);

class ListedFirst extends BaseSequencer {
  async sort(files) {
    const sorted = await super.sort(files);
    const listed = LISTED.flatMap((path) => sorted.filter(({ moduleId }) => moduleId.endsWith(path)));
    return [...new Set([...listed, ...sorted])];
  }
}

const onSource = (test) => ({ resolve: { alias }, test: { testTimeout: 60_000, ...test } });
const onBuild = (test) => ({ test: { testTimeout: 120_000, hookTimeout: 120_000, ...test } });

export default defineConfig({
  test: {
    sequence: { sequencer: ListedFirst },
    projects: [
      onBuild({ name: 'built', include: UNTIMED, ...computing }),
      onSource({ name: 'long', include: [...LONG, ...OTHER_FOLDERS], ...computing }),
      // Loading the library afresh for each file would take about as long as these tests.
      onSource({ name: 'unit', include: UNIT_FOLDERS.map(inFolder), exclude: LONG, isolate: false, ...computing }),
      onBuild({ name: 'network', include: NETWORK, ...waiting }),
      onSource({ name: 'signaling', include: [inFolder('signaling')], exclude: [STUN], ...waiting }),
      onBuild({ name: 'browsers', include: BROWSERS, env: { PAINT_SELDOM: 'true' }, ...browsing }),
      onBuild({ name: 'deadlines', include: DEADLINES, ...paired }),
      onSource({ name: 'stun', include: [STUN], ...alone }),
      onBuild({ name: 'alone', include: [inFolder('e2e')], exclude: LISTED, ...alone }),
    ],
  },
});
