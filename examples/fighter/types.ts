import type { LocalPlayer } from 'hitconfirm';

/** The data of an effect that happens somewhere. */
export interface Impact {
  readonly x: number;
  readonly y: number;
  readonly direction: number;
}

/** What each player brings to a fight, and the effects that a fight emits. */
export interface FightTypes {
  data: { character: string } | undefined;
  effects: Record<'hit' | 'heavyHit' | 'block' | 'step' | 'thud', Impact> &
    Record<'swing' | 'cast' | 'bell' | 'ko', undefined>;
}

export type FightPick = LocalPlayer<FightTypes>;
