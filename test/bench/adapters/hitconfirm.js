// Drives the built package through its public API, with default settings. ../referee/README.md has the interface.
import { createMatch, defineGame, defineInput } from '../../../dist/index.js';

const FRAME_MS = 1000 / 60;
const input = defineInput({ mask: { type: 'int', min: 0, max: 0xffff } });

export default {
  hasDelay: true,
  create({ me, players, delay, window, game, input: sample, held, refresh, send, note }) {
    let listener;
    const match = createMatch({
      game: defineGame({
        version: 'referee',
        input,
        init: () => game,
        step: (state, inputs) => state.step(inputs.map(({ mask }) => mask)),
        save: (state) => state.save(),
        load: (state, snapshot) => state.load(snapshot),
        checksum: (snapshot) => snapshot[1],
      }),
      transport: {
        id: `${me}`,
        send: (to, bytes, reliable) => send(Number(to), bytes, reliable),
        listen(added) {
          listener = added;
          return () => {
            listener = undefined;
          };
        },
      },
      peers: Array.from({ length: players }, (_, slot) => `${slot}`),
      inputDelay: delay,
      rollbackWindow: window,
    });
    match.on('desync', () => note('desync'));
    const source = Object.assign(() => ({ mask: sample() }), { peek: () => ({ mask: held() }) });
    // As in runLoop, a timer sends the repeats that fall due between two updates.
    let timer;
    const poll = (input) => {
      const wait = match.poll(performance.now(), input);
      clearTimeout(timer);
      if (wait < Infinity) timer = setTimeout(() => poll(), Math.ceil(wait));
    };
    return {
      receive: (from, bytes, reliable) => listener?.message(`${from}`, bytes, reliable, performance.now()),
      tick() {
        const wait = match.update(performance.now(), source);
        if (refresh) poll(source);
        return wait / FRAME_MS;
      },
      inputChanged: () => poll(source),
      leave: () => match.close(),
      peerGone: (slot) => listener?.peerGone(`${slot}`),
    };
  },
};
