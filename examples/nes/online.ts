import { defineGame, defineInput, type InputData } from 'hitconfirm';
import { objectState } from 'hitconfirm/state';
import { Controller, NES } from 'jsnes';
import { rom } from './rom.js';

const input = defineInput({ up: 'button', down: 'button', left: 'button', right: 'button' });
type Pad = InputData<typeof input>;

/** The emulator's newest picture. */
export let picture: Uint32Array = new Uint32Array();

export const game = defineGame({
  version: 'coin-race-1',
  players: 2,
  input,
  init(): NES {
    const nes = new NES({ emulateSound: false, onFrame: (pixels) => (picture = pixels) });
    nes.loadROM(rom);
    return nes;
  },
  step(nes: NES, pads: readonly Pad[]): void {
    for (const port of [1, 2] as const) {
      const { up, down, left, right } = pads[port - 1];
      (up ? nes.buttonDown : nes.buttonUp)(port, Controller.BUTTON_UP);
      (down ? nes.buttonDown : nes.buttonUp)(port, Controller.BUTTON_DOWN);
      (left ? nes.buttonDown : nes.buttonUp)(port, Controller.BUTTON_LEFT);
      (right ? nes.buttonDown : nes.buttonUp)(port, Controller.BUTTON_RIGHT);
    }
    nes.frame();
  },
  // Each frame draws `buffer` anew, and the others never change with a cartridge whose tiles are in ROM.
  ...objectState({ skip: (_, key) => ['buffer', 'rom', 'romData', 'ptTile'].includes(key as string) }),
});
