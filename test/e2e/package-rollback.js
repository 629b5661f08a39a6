// Runs in an app that has the package installed, and prints the stack of a step that throws inside a rollback.
import { defineGame, defineInput } from 'hitconfirm';
import { createNetwork } from 'hitconfirm/testing';

function fragileGame() {
  let newest = -1;
  return defineGame({
    version: '1',
    input: defineInput({ punch: 'button' }),
    init: () => ({}),
    step(_state, _inputs, frame) {
      if (frame.number <= newest) throw new Error('This frame was played before');
      newest = frame.number;
    },
  });
}

const network = createNetwork({ conditions: { delay: 100 } });
try {
  network.play(fragileGame);
  network.run(5000);
} catch (error) {
  console.log(error.stack);
}
