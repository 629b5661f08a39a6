import type { Effect } from 'hitconfirm';
import type { FightMatch } from '../game.js';
import type { Impact } from '../types.js';
import { drawHud } from './hud.js';
import { HEIGHT, type Pen, WIDTH } from './pen.js';
import type { Places } from './places.js';
import { drawCombatants, drawStandoff, lookOf } from './scene.js';
import { playSound, SOUND_NAMES, type SoundName } from './sound.js';
import { drawSpark, SPARK_FRAMES, SPARK_KINDS, type Spark } from './sparks.js';
import { drawPetals, paintStage } from './stage.js';

export interface FightView {
  muted: boolean;
  /** Shows and sounds the match's effects, until the function that it returns is called. */
  attach(match: FightMatch): () => void;
  /** Without `places`, a rollback's corrections show at once. */
  draw(match: FightMatch, alpha: number, places?: Places): void;
  /** The stage with no match on it. */
  drawIdle(): void;
}

export interface ViewOptions {
  /** Whether it starts with its sound on. */
  readonly sound?: boolean;
  /** Whether the local player is the one who looks at it, and is marked as "you". */
  readonly isYours?: boolean;
}

/** An effect that comes later than this, as when a spectator catches up, would only be noise. */
const LATEST_SOUND: number = 12;

/** For a canvas of 960 by 540. */
export function createView(canvas: HTMLCanvasElement, { sound = true, isYours = true }: ViewOptions = {}): FightView {
  const pen = canvas.getContext('2d', { alpha: false }) as Pen;
  const stage = paintStage();
  const sparks = new Set<Spark>();

  // Sparks age by game frames, so they freeze in a pause, and a seek in either direction drops them.
  const dropOldSparks = (frame: number): void => {
    for (const spark of sparks) if (frame < spark.frame || frame > spark.frame + SPARK_FRAMES) sparks.delete(spark);
  };

  /** Returns what takes the effect back. */
  const play = (name: SoundName, { data, frame, late }: Effect<Impact | undefined>): (() => void) => {
    // Here too, because a hidden tab draws nothing.
    dropOldSparks(frame + late);
    const kind = SPARK_KINDS.find((each) => each === name);
    const spark = kind && data && { ...data, kind, frame };
    if (spark) sparks.add(spark);
    const silence = view.muted || (late > LATEST_SOUND && name !== 'ko') ? undefined : playSound(name);
    return (): void => {
      if (spark) sparks.delete(spark);
      silence?.();
    };
  };

  const shake = (time: number): number => {
    const jolt = [...sparks].filter(({ kind }) => kind === 'heavyHit' || kind === 'thud').at(-1);
    return jolt ? Math.round(Math.max(0, 5 - (time - jolt.frame) / 2) * Math.sin(time * 2.4)) : 0;
  };

  const drawStage = (offset: number): void => {
    pen.setTransform(canvas.width / WIDTH, 0, 0, canvas.height / HEIGHT, 0, 0);
    // A shaken picture leaves a strip at one edge, which a still one under it fills.
    if (offset) pen.drawImage(stage, 0, 0);
    pen.translate(0, offset);
    pen.drawImage(stage, 0, 0);
  };

  const view: FightView = {
    muted: !sound,
    attach(match): () => void {
      sparks.clear();
      const removers = SOUND_NAMES.map((name) =>
        match.onEffect(
          name,
          name === 'ko'
            ? { confirm: (effect) => play(name, effect) }
            : { play: (effect) => play(name, effect), cancel: (_effect, undo) => undo() },
        ),
      );
      return (): void => {
        for (const remove of removers) remove();
        sparks.clear();
      };
    },
    draw(match, blend, places): void {
      const world = match.state;
      if (!world) {
        view.drawIdle();
        return;
      }
      // Ticks go on in a pause while frames do not, so blending would make a still pose tremble.
      const alpha = match.status === 'running' ? blend : 1;
      const time = match.frame - 1 + alpha;
      dropOldSparks(match.frame);
      const offset = shake(time);
      drawStage(offset);
      drawCombatants(pen, match, world, alpha, places);
      for (const spark of sparks) drawSpark(pen, spark, time);
      drawPetals(pen, time);
      pen.translate(0, -offset);
      drawHud(pen, match, world, lookOf, isYours);
    },
    drawIdle(): void {
      const time = performance.now() * 0.06;
      drawStage(0);
      drawStandoff(pen, time);
      drawPetals(pen, time);
    },
  };
  return view;
}
