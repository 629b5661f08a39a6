/**
 * The types that a game may declare, each of them optional. Write an interface with these members, and name it once:
 * `init(setup: Setup<Duel>)`, or for a world `defineWorld<Pad, Duel>(…)`. Nothing checks them while the game runs.
 */
export interface GameTypes {
  /** The match's `settings`. The option stays optional, and `init` gets `undefined` if it is left out. */
  readonly settings?: unknown;
  /** Each player's `data`, also `undefined` if left out. A changed page can send anything, so check it before you rely on it. */
  readonly data?: unknown;
  /** Each kind of effect with the type of its data, such as `{ hit: { x: number }; bell: undefined }`. */
  readonly effects?: unknown;
}

// Unlike a plain `Types['data']`, this lets a match with no declared types stand for any, as wrappers of `play` need.
/** What a player brings: the declared `data`, or unknown. */
export type PlayerData<Types> = Types extends infer Own extends GameTypes ? Own['data'] : never;

/** The kinds of effect that a game declares, or any string if it declares none. */
export type EffectKind<Types extends GameTypes> = unknown extends Types['effects']
  ? string
  : keyof Types['effects'] & string;

/** The data of one kind of effect, or `Otherwise` if the game declares no effects. */
export type EffectData<Types extends GameTypes, Kind, Otherwise = unknown> = unknown extends Types['effects']
  ? Otherwise
  : Types['effects'][Kind & keyof Types['effects']];

/** A kind and what goes with it. `data` may be left out only if its type allows undefined. */
export type EmitArguments<Types extends GameTypes, Kind = EffectKind<Types>> = Kind extends string
  ? undefined extends EffectData<Types, Kind>
    ? [kind: Kind, effect?: { key?: string | number | null; data?: EffectData<Types, Kind> }]
    : [kind: Kind, effect: { key?: string | number | null; data: EffectData<Types, Kind> }]
  : never;
