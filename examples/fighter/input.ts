import { defineInput, type InputData } from 'hitconfirm';

export const input = defineInput({
  left: 'button',
  right: 'button',
  up: 'button',
  down: 'button',
  light: 'button',
  heavy: 'button',
  throw: 'button',
});

export type Pad = InputData<typeof input>;
