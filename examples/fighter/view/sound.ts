/** A tone that slides from one pitch to another, in hertz, over a burst of filtered noise. */
interface Voice {
  readonly wave: OscillatorType;
  readonly pitch: readonly [from: number, to: number];
  readonly tone: number;
  readonly hiss: number;
  readonly hissPitch: number;
  readonly seconds: number;
}

const VOICES = {
  swing: { wave: 'sine', pitch: [500, 200], tone: 0.02, hiss: 0.3, hissPitch: 2600, seconds: 0.13 },
  cast: { wave: 'sawtooth', pitch: [110, 660], tone: 0.3, hiss: 0.5, hissPitch: 1100, seconds: 0.55 },
  step: { wave: 'sine', pitch: [140, 70], tone: 0.2, hiss: 0.12, hissPitch: 700, seconds: 0.09 },
  thud: { wave: 'sine', pitch: [100, 35], tone: 0.9, hiss: 0.4, hissPitch: 300, seconds: 0.3 },
  hit: { wave: 'triangle', pitch: [280, 70], tone: 0.8, hiss: 0.8, hissPitch: 1800, seconds: 0.16 },
  heavyHit: { wave: 'triangle', pitch: [190, 35], tone: 1, hiss: 1, hissPitch: 1000, seconds: 0.34 },
  block: { wave: 'square', pitch: [900, 500], tone: 0.15, hiss: 0.5, hissPitch: 4200, seconds: 0.09 },
  bell: { wave: 'triangle', pitch: [880, 870], tone: 0.5, hiss: 0.03, hissPitch: 5000, seconds: 0.9 },
  ko: { wave: 'sawtooth', pitch: [220, 28], tone: 0.6, hiss: 0.9, hissPitch: 500, seconds: 1.5 },
} satisfies Record<string, Voice>;

export type SoundName = keyof typeof VOICES;
export const SOUND_NAMES = Object.keys(VOICES) as SoundName[];

const VOLUME: number = 0.35;

/** One for the page, however many views it has. */
let audio: { readonly context: AudioContext; readonly noise: AudioBuffer } | undefined;

/** Starts a sound, and returns what fades it out. Before the user's first gesture it is silent, as browsers demand. */
export function playSound(name: SoundName): (() => void) | undefined {
  if (!navigator.userActivation?.hasBeenActive) return undefined;
  audio ??= openAudio();
  const { context, noise } = audio;
  if (context.state !== 'running') {
    // Sounds queued on a stopped clock would all burst out together later.
    context.resume().catch(() => undefined);
    return undefined;
  }
  const { wave, pitch, tone, hiss, hissPitch, seconds } = VOICES[name];
  const [start, end] = [context.currentTime, context.currentTime + seconds];
  const output = new GainNode(context, { gain: VOLUME });
  const decay = (level: number): GainNode => {
    const node = new GainNode(context);
    node.gain.setValueAtTime(level, start).exponentialRampToValueAtTime(0.001, end);
    node.connect(output);
    return node;
  };
  const oscillator = new OscillatorNode(context, { type: wave });
  oscillator.frequency.setValueAtTime(pitch[0], start).exponentialRampToValueAtTime(pitch[1], end);
  oscillator.connect(decay(tone));
  const burst = new AudioBufferSourceNode(context, { buffer: noise, loop: true });
  burst.connect(new BiquadFilterNode(context, { type: 'bandpass', frequency: hissPitch })).connect(decay(hiss));
  output.connect(context.destination);
  oscillator.onended = (): void => output.disconnect();
  for (const source of [oscillator, burst]) {
    source.start(start);
    source.stop(end);
  }
  return (): void => void output.gain.setTargetAtTime(0, context.currentTime, 0.01);
}

function openAudio(): NonNullable<typeof audio> {
  const context = new AudioContext();
  const noise = context.createBuffer(1, context.sampleRate, context.sampleRate);
  noise.copyToChannel(
    Float32Array.from({ length: noise.length }, () => 2 * Math.random() - 1),
    0,
  );
  return { context, noise };
}
