import { createLocalMatch, defineInput } from '../../src/index.js';
import { defineWorld } from '../../src/world.js';

export const input = defineInput({ a: 'button', n: { type: 'int', min: 0, max: 15 } });

export const worldOf = (definition) => defineWorld({ version: '1', input, ...definition });

/** A local match of a world. `play(frames, source?)` returns the world. */
export function playWorld(definition, options) {
  const match = createLocalMatch({ game: worldOf(definition), inputDelay: 0, seed: 1, ...options });
  const play = (ticks, source = () => ({})) => {
    for (const end = match.tick + ticks; match.tick < end && match.status !== 'ended'; ) {
      match.update((match.tick * 1000) / 60, source);
    }
    return match.state;
  };
  return { match, world: match.state, play };
}
