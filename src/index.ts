export { HitconfirmError } from './base/error.js';
export type { ErrorCode } from './base/error-code.js';
export type { Bindings, DeviceSource, DisposableSource } from './browser/bindings.js';
export { type CombineOptions, combineInputs } from './browser/combine.js';
export { type GamepadOptions, gamepad } from './browser/gamepad.js';
export type { GamepadControl } from './browser/gamepad-controls.js';
export type { KeyCode } from './browser/key-codes.js';
export { keyboard } from './browser/keyboard.js';
export { nextControl, type PressedControl } from './browser/next-control.js';
export { type LoopOptions, runLoop, type View } from './browser/run-loop.js';
export type { MatchEvents } from './context/events.js';
export type { InputDelay, LocalPlayer, MatchOptions, RematchOptions } from './context/options.js';
export type { MatchStats, PeerStats } from './context/stats.js';
export { type DesyncReport, explainDesyncs } from './desync/explain.js';
export type { FieldSpec, Prediction } from './input/fields.js';
export { defineInput, type InputData, type InputSchema } from './input/schema.js';
export type { Progress, WaitOptions } from './lobby/cancellable.js';
export type { Connector } from './lobby/connector.js';
export {
  type CreateRoomOptions,
  createRoom,
  type JoinRoomOptions,
  joinRandomRoom,
  joinRoom,
} from './lobby/enter-room.js';
export { inviteCode, inviteLink } from './lobby/invite.js';
export { listRooms, type RoomListing } from './lobby/list-rooms.js';
export type { MatchOffer } from './lobby/match-offer.js';
export type { Member, Properties } from './lobby/member.js';
export { type QuickMatchOptions, quickMatch } from './lobby/quick-match.js';
export type { Room } from './lobby/room.js';
export type { DroppedMessage, RoomEvents } from './lobby/room-events.js';
export type { PlayOptions } from './lobby/room-matches.js';
export { createMatch } from './match/create-match.js';
export type { Channel, InputSource, InputSources, Match, MatchOf, MatchStatus, Player } from './match/match.js';
export { type ReplayInfo, readReplayInfo } from './replay/info.js';
export { type Recording, type RecordOptions, recordReplay } from './replay/recording.js';
export { openReplay, type Replay } from './replay/replay.js';
export { type ReplayReport, verifyReplay } from './replay/verify.js';
export { outside } from './rollback/ambient.js';
export { asEffect } from './rollback/as-effect.js';
export type { Effect, EffectHandler } from './rollback/effects.js';
export {
  type CommandRequest,
  defineGame,
  type Frame,
  type Game,
  type MatchResult,
  type Outcome,
  type PlayerSetup,
  type Rules,
  type Setup,
} from './rollback/game.js';
export type { GameTypes } from './rollback/game-types.js';
export type { SyncedData } from './rollback/input-queue.js';
export { type SmoothOptions, smooth } from './smoothing/smooth.js';
export { type SpectateOptions, spectate } from './spectate/spectator.js';
export { createDummy, type Dummy, type DummyOptions } from './training/dummy.js';
export type { LocalMatch, SavedPosition } from './training/local-match.js';
export { createLocalMatch } from './training/offline-match.js';
export type { PeerId, Route, Transport, TransportListener } from './transport/transport.js';
