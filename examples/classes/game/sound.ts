import { asEffect } from 'hitconfirm';

let speaker: AudioContext | undefined;

function beep(pitch: number): void {
  if (!globalThis.navigator?.userActivation?.hasBeenActive) return;
  speaker ??= new AudioContext();
  const tone = new OscillatorNode(speaker, { type: 'triangle', frequency: pitch });
  tone.connect(new GainNode(speaker, { gain: 0.1 })).connect(speaker.destination);
  tone.start();
  tone.stop(speaker.currentTime + 0.08);
}

// The game's one concession to the network: a sound is heard once, however often its frame is simulated.
export const playSound: (pitch: number) => void = asEffect(beep);
