import { Behaviour, GameState, synced } from 'hitconfirm/world';
import {
  CHARACTER_IDS,
  type Character,
  type CharacterId,
  FRAME_DATA,
  MOVE_IDS,
  type Move,
  type MoveId,
} from './characters.js';
import { Commands } from './commands.js';
import type { input } from './input.js';
import { Projectile } from './projectile.js';
import { type Area, BODY_WIDTH, place, withinWalls } from './space.js';
import type { FightTypes } from './types.js';

export const FULL_HEALTH: number = 100;
export const DOWN_FRAMES: number = 36;
const DASH_FRAMES: number = 14;
const ACTIONS = ['idle', 'walk', 'dash', 'jump', 'attack', 'block', 'hurt', 'fall', 'down'] as const;
export type Action = (typeof ACTIONS)[number];

/** Moves by its own input alone. All that involves both fighters is left to the referee, so neither acts first. */
export class Fighter extends Behaviour<typeof input, FightTypes> {
  @synced.oneOf(CHARACTER_IDS) accessor character: CharacterId = CHARACTER_IDS[0];
  @synced.int accessor x = 0;
  @synced.int accessor y = 0;
  @synced.int accessor speedX = 0;
  @synced.int accessor speedY = 0;
  @synced.int accessor facing = 1;
  @synced.int accessor health = FULL_HEALTH;
  @synced.oneOf(ACTIONS) accessor action: Action = 'idle';
  /** Frames since the action began, not counting hitstop. */
  @synced.int accessor age = 0;
  @synced.boolean accessor crouching = false;
  @synced.oneOf(MOVE_IDS) accessor moveId: MoveId = 'light';
  @synced.boolean accessor connected = false;
  @synced.int accessor hitstop = 0;
  /** How long the present hurt or block lasts. */
  @synced.int accessor stun = 0;
  /** The latest combo that this fighter took: its hits, the health before it, and the frame of its last hit. */
  @synced.int accessor comboHits = 0;
  @synced.int accessor healthBeforeCombo = FULL_HEALTH;
  @synced.int accessor lastHitAt = 0;

  get stats(): Character {
    return FRAME_DATA[this.character];
  }

  get move(): Move {
    return this.stats.moves[this.moveId];
  }

  /** Whether it stands on the ground, able to do anything. */
  get free(): boolean {
    return this.action === 'idle' || this.action === 'walk';
  }

  get hitbox(): Area | undefined {
    if (this.action !== 'attack' || this.connected || this.hitstop > 0) return undefined;
    const { startup, active, box, projectileSpeed } = this.move;
    const out = !projectileSpeed && this.age >= startup && this.age < startup + active;
    return out ? place(box, this.x, this.y, this.facing) : undefined;
  }

  /** A fighter who is knocked down cannot be hit. */
  get hurtbox(): Area | undefined {
    if (this.action === 'fall' || this.action === 'down') return undefined;
    const half = BODY_WIDTH / 2;
    const body = { near: -half, far: half, bottom: this.y > 0 ? 40 : 0, top: this.crouching ? 145 : 210 };
    return place(body, this.x, this.y, this.facing);
  }

  /** `direction` is the way that the attack travels, and so the way to hold. */
  blocks({ height }: Move, direction: number): boolean {
    if (!(this.free || this.action === 'block') || this.get(Commands).heading !== direction) return false;
    return height === 'mid' || height === (this.input.down ? 'low' : 'overhead');
  }

  begin(action: Action): void {
    this.action = action;
    this.age = 0;
  }

  override onPreSyncedUpdate(): void {
    const commands = this.get(Commands);
    commands.read(this.facing, this.hitstop > 0);
    if (this.hitstop > 0) {
      this.hitstop--;
      return;
    }
    this.age++;
    if (this.action === 'attack') this.continueAttack();
    if (this.age >= this.duration()) this.begin(this.y > 0 ? 'jump' : 'idle');
    if (this.world.first(GameState)?.playing) this.obey(commands);
    else if (this.free) this.stand(0, false);
    this.travel();
  }

  private duration(): number {
    const { action } = this;
    if (action === 'attack') return this.move.startup + this.move.active + this.move.recovery;
    if (action === 'hurt' || action === 'block') return this.stun;
    if (action === 'down' && this.health > 0) return DOWN_FRAMES;
    return action === 'dash' ? DASH_FRAMES : Infinity;
  }

  private continueAttack(): void {
    const { startup, active, advance, projectileSpeed } = this.move;
    if (advance && !this.connected && this.age < startup + active) this.speedX = advance * this.facing;
    if (projectileSpeed && this.age === startup)
      this.spawn(Projectile.with({ character: this.character, x: this.x, facing: this.facing }));
  }

  private obey(commands: Commands): void {
    const moveId = this.requestedMove(commands);
    if (moveId && this.mayUse(moveId)) {
      commands.request = 'none';
      this.attack(moveId);
    } else if (this.action === 'block') this.crouching = this.input.down;
    else if (!this.free) return;
    else if (this.input.up) {
      this.leave('jump', commands.heading * (this.stats.walk + 1));
      this.speedY = this.stats.jump;
    } else if (commands.dash) this.leave('dash', commands.dash * (this.stats.dash + 4));
    else this.stand(this.input.down ? 0 : commands.heading, this.input.down);
  }

  private requestedMove({ request }: Commands): MoveId | undefined {
    if (request === 'none') return undefined;
    if (this.y > 0) return request === 'throw' ? undefined : request === 'heavy' ? 'airHeavy' : 'airLight';
    if (request === 'special')
      return this.world.all(Projectile).some(({ owner }) => owner === this.owner) ? 'light' : request;
    if (request === 'throw' || !this.input.down) return request;
    return request === 'heavy' ? 'lowHeavy' : 'lowLight';
  }

  private mayUse(moveId: MoveId): boolean {
    if (this.action !== 'attack') return this.free || this.action === 'jump';
    return this.connected && (this.move.cancels?.includes(moveId) ?? false);
  }

  private attack(moveId: MoveId): void {
    this.begin('attack');
    this.moveId = moveId;
    this.connected = false;
    this.crouching = moveId === 'lowLight' || moveId === 'lowHeavy';
    if (this.y === 0) this.speedX = 0;
    this.world.emit(moveId === 'special' ? 'cast' : 'swing', { key: this.owner ?? 0 });
  }

  private leave(action: 'jump' | 'dash', speedX: number): void {
    this.begin(action);
    this.crouching = false;
    this.speedX = speedX;
    this.world.emit('step', { key: this.owner ?? 0, data: { x: this.x, y: 0, direction: this.facing } });
  }

  private stand(heading: number, crouching: boolean): void {
    const action = heading ? 'walk' : 'idle';
    if (action !== this.action) this.begin(action);
    this.crouching = crouching;
    this.speedX = heading * (heading === this.facing ? this.stats.walk : this.stats.walk - 1);
  }

  private travel(): void {
    this.x = withinWalls(this.x + this.speedX);
    if (this.y === 0 && this.speedY === 0) {
      if (this.action !== 'walk') this.speedX -= Math.sign(this.speedX);
      return;
    }
    this.y = Math.max(0, this.y + this.speedY--);
    if (this.y > 0) return;
    this.speedY = 0;
    this.speedX = 0;
    const fell = this.action === 'fall';
    this.begin(fell ? 'down' : 'idle');
    this.world.emit(fell ? 'thud' : 'step', {
      key: this.owner ?? 0,
      data: { x: this.x, y: 0, direction: this.facing },
    });
  }
}
