import type { HitconfirmError } from '../base/error.js';
import type { PeerId } from '../transport/transport.js';
import type { Member, Properties } from './member.js';
import { asServerMembership, type Membership } from './membership.js';
import { playerIds } from './until-ready.js';

/** A channel's message that this peer has had to give up, as its sender or as its receiver. */
export interface DroppedMessage {
  /** The name of its channel. */
  readonly channel: string;
  /** What was sent. */
  readonly data: unknown;
  /** The member who sent it. */
  readonly from: PeerId;
  /** The member whom it was for. */
  readonly to: PeerId;
  /**
   * A sender has had no receipt when either member has `left`, or while 1,000 later messages went `unanswered`. At the
   * receiver it was `not-accepted` by the channel's check, or had `no-listener` while 1,000 later ones came.
   */
  readonly reason: 'left' | 'unanswered' | 'not-accepted' | 'no-listener';
}

export interface RoomEvents {
  /** Another member has entered the room. */
  joined: Member;
  /** Another member is out of the room, and its seat is free. */
  left: Member;
  /** A member's `role`, `ready`, `online` or `properties` changed. */
  memberChanged: Member;
  /** The room's own properties changed, and these are all of them. */
  propertiesChanged: Properties;
  /** The room has a new owner, who has this id. */
  ownerChanged: PeerId;
  /** The room was locked (true) or unlocked (false). */
  lockedChanged: boolean;
  /** The room was made public (true) or private (false). */
  publicChanged: boolean;
  /** This peer has lost the server (false), or has it again (true). Links and matches do not depend on it. */
  onlineChanged: boolean;
  /** The seat is lost for good, as by a kick. Not sent for `leave`. */
  closed: HitconfirmError;
  /** With no listener, the first for each reason is logged as a warning. */
  messageDropped: DroppedMessage;
  /** Follows each batch of changes: the one to redraw a lobby screen on. */
  changed: undefined;
}

export const ROOM_EVENTS: readonly (keyof RoomEvents)[] = [
  'joined',
  'left',
  'memberChanged',
  'propertiesChanged',
  'ownerChanged',
  'lockedChanged',
  'publicChanged',
  'onlineChanged',
  'closed',
  'messageDropped',
  'changed',
];

/** What changes in a room, and raises its events. */
export interface RoomFacts {
  /** Players and spectators, this peer included, in order of arrival. */
  readonly members: readonly Member[];
  /** The ids of the players among them. Like `members` and `properties`, it is the same object until it changes. */
  readonly peers: readonly PeerId[];
  /** The member who may change the room and remove others. */
  readonly owner: PeerId;
  /** The room's own data, such as its name or stage, which every member sees. */
  readonly properties: Properties;
  /** Takes no new players. */
  readonly locked: boolean;
  /** Whether `listRooms` and `joinRandomRoom` find it. */
  readonly public: boolean;
  /** Whether this peer is connected to the server. */
  readonly online: boolean;
}

export interface RoomView extends RoomFacts {
  readonly closedBy: HitconfirmError | undefined;
}

/** What has not changed since the view `before` keeps its identity, which is how a UI framework tells. */
export function viewOf(membership: Membership, before?: RoomView): RoomView {
  const server = asServerMembership(membership);
  const closedBy = membership.closedBy();
  const plain = (id: PeerId): Member => ({ id, role: 'player', ready: false, online: true, properties: {} });
  const members = (server?.members ?? playerIds(membership).map(plain)).map((member) =>
    kept(before && find(before, member), member),
  );
  const peers = members.filter(({ role }) => role === 'player').map(({ id }) => id);
  return {
    members: kept(before?.members, members),
    peers: kept(before?.peers, peers),
    owner: server?.room.owner ?? members[0].id,
    properties: kept(before?.properties, server?.room.properties ?? {}),
    locked: !!server?.room.locked,
    public: !!server?.room.public,
    online: !closedBy && (server?.online ?? true),
    closedBy,
  };
}

/** Events come from comparing views, so what happened while the server was away is told like anything else. */
export function changesBetween(before: RoomView, after: RoomView): [keyof RoomEvents, unknown][] {
  const changes: [keyof RoomEvents, unknown][] = [];
  for (const member of before.members) if (!find(after, member)) changes.push(['left', member]);
  for (const member of after.members) {
    const old = find(before, member);
    if (differ(old, member)) changes.push([old ? 'memberChanged' : 'joined', member]);
  }
  for (const field of ['properties', 'owner', 'locked', 'public', 'online'] as const) {
    if (differ(before[field], after[field])) changes.push([`${field}Changed`, after[field]]);
  }
  if (after.closedBy && !before.closedBy) changes.push(['closed', after.closedBy]);
  if (changes.length) changes.push(['changed', undefined]);
  return changes;
}

function differ(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) !== JSON.stringify(b);
}

function kept<Value>(old: Value | undefined, fresh: Value): Value {
  return differ(old, fresh) ? fresh : (old as Value);
}

function find({ members }: RoomView, { id }: Member): Member | undefined {
  return members.find((member) => member.id === id);
}
