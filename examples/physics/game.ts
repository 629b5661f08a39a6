import { defineInput, type InputData } from 'hitconfirm';
import { abs, add, type Fixed, fx, HALF, lerp, mul, sub, type Vec2, vec2 } from 'hitconfirm/math';
import { type Collision2D, RigidBody2D } from 'hitconfirm/physics2d';
import { Behaviour, type SyncedList, synced, Transform2D, type World } from 'hitconfirm/world';
import { sideOf } from './sizes.js';

export const GOALS_TO_WIN: number = 5;
export const KICK_FRAMES: number = 18;
const CHEER_FRAMES: number = 90;
const STALL_FRAMES: number = 240;
const RUN_SPEED: number = 6.5;
const JUMP_SPEED: Fixed = fx(10);
const KICK_REACH: Fixed = fx(1.4);
const KICK_IMPULSE: Fixed = fx(4.5);
const BALL_TOP_SPEED: Fixed = fx(18);

export const input = defineInput({ left: 'button', right: 'button', jump: 'button', kick: 'button' });
export type Pad = InputData<typeof input>;
export type Pitch = World<Pad>;

const positionOf = (body: Behaviour): Vec2 => body.get(Transform2D).position;

function place(body: Behaviour, position: Vec2, velocity: Vec2 = vec2.ZERO): void {
  body.get(Transform2D).teleport(position);
  body.get(RigidBody2D).velocity = velocity;
}

/** Marks the paddle over the centre spot. Its hinge's motor does the rest. */
export class Mill extends Behaviour {}

export class Ball extends Behaviour {
  override onSyncedUpdate(): void {
    const body = this.get(RigidBody2D);
    // Squeezed between two strikers, it would shoot off faster than the eye can follow.
    if (vec2.length(body.velocity) > BALL_TOP_SPEED) body.velocity = vec2.withLength(body.velocity, BALL_TOP_SPEED);
  }
}

/** A trigger behind the goal line. */
export class Goal extends Behaviour {
  /** Who defends it. */
  @synced.int accessor team: number = 0;

  onTriggerEnter({ other }: Collision2D): void {
    if (other?.find(Ball)) this.world.first(Referee)?.award(1 - this.team);
  }
}

/** The body of a player, or of the bot that stands in for a missing one. */
export class Striker extends Behaviour<typeof input> {
  /** Frames for which it may still jump, so that a press just after leaving the ground counts. */
  @synced.int accessor footing: number = 0;
  @synced.int accessor kickLeft: number = 0;

  get team(): number {
    return this.owner ?? 1;
  }

  private get ball(): Ball {
    return this.world.first(Ball) as Ball;
  }

  private get toBall(): Vec2 {
    return vec2.sub(positionOf(this.ball), positionOf(this));
  }

  /** What a bot would press: it gets behind the ball and kicks. It only reads, so a page may ask too. */
  autopilot(): Pad {
    const { toBall, team } = this;
    const home = fx(sideOf(team));
    const ahead = mul(toBall.x, home) < 0;
    // Each hangs back now and then, at times of its own, or two bots would block each other for ever.
    const resting = (this.world.frame + 70 * team) % (170 + 60 * team) < 45;
    const wanted = add(toBall.x, mul(home, fx(resting ? 3 : 0.7)));
    const near = abs(toBall.x) < fx(1.6);
    return {
      left: wanted < fx(-0.25),
      right: wanted > fx(0.25),
      jump: near && (ahead ? toBall.y > fx(1) && toBall.y < fx(3) : toBall.y < HALF),
      kick: ahead && vec2.length(toBall) < KICK_REACH,
    };
  }

  override onSyncedUpdate(): void {
    const { left, right, jump, kick } = this.owner === null ? this.autopilot() : this.input;
    const body = this.get(RigidBody2D);
    const jumps = jump && this.footing > 0;
    const { x, y } = body.velocity;
    body.velocity = { x: lerp(x, fx(RUN_SPEED * (+right - +left)), fx(0.2)), y: jumps ? JUMP_SPEED : y };
    this.footing = jumps ? 0 : Math.max(0, this.footing - 1);
    if (this.kickLeft) this.kickLeft--;
    else if (kick) this.kick();
  }

  onCollisionStay({ contacts }: Collision2D): void {
    if (contacts.some(({ normal }) => normal.y > HALF) && this.get(RigidBody2D).velocity.y < fx(3)) this.footing = 5;
  }

  private kick(): void {
    const { toBall } = this;
    this.kickLeft = KICK_FRAMES;
    if (vec2.length(toBall) > KICK_REACH) return;
    const lofted = { x: toBall.x, y: add(toBall.y, fx(0.7)) };
    this.ball.get(RigidBody2D).addImpulse(vec2.withLength(lofted, KICK_IMPULSE));
  }
}

export class Referee extends Behaviour {
  @synced.list(synced.int, 2) accessor goals!: SyncedList<number>;
  /** From a goal until the next kick-off. */
  @synced.boolean accessor scored: boolean = false;
  @synced.int accessor cheerLeft: number = 0;
  /** Where along the pitch the ball has lingered, and since which frame. */
  @synced.fixed accessor lingersAt: Fixed = fx(0);
  @synced.int accessor lingersSince: number = 0;

  override onSyncedStart(): void {
    this.goals.push(0);
    this.goals.push(0);
    if (this.world.players.length < 2) this.spawn('striker');
    this.kickOff();
  }

  override onSyncedUpdate(): void {
    if (!this.scored) this.breakStalemate();
    if (!this.scored || --this.cheerLeft > 0) return;
    const winner = this.goals.indexOf(GOALS_TO_WIN);
    if (winner < 0) this.kickOff();
    else this.world.end(winner < this.world.players.length ? [winner] : []);
  }

  override onPlayerDisconnection(player: number): void {
    this.world.end([1 - player], 'forfeit');
  }

  award(team: number): void {
    if (this.scored) return;
    this.goals.set(team, (this.goals.at(team) ?? 0) + 1);
    this.scored = true;
    this.cheerLeft = CHEER_FRAMES;
  }

  /** A ball that is pinned between the strikers goes back to the centre spot. */
  private breakStalemate(): void {
    const { x } = positionOf(this.world.first(Ball) as Ball);
    if (abs(sub(x, this.lingersAt)) > fx(1.5)) {
      this.lingersAt = x;
      this.lingersSince = this.world.frame;
    } else if (this.world.frame - this.lingersSince > STALL_FRAMES) this.kickOff();
  }

  private kickOff(): void {
    const toss = { x: this.world.random.fixed(fx(-1.5), fx(1.5)), y: fx(3) };
    this.scored = false;
    this.lingersSince = this.world.frame;
    for (const ball of this.world.all(Ball)) place(ball, vec2.fromNumbers(0, 2.5), toss);
    for (const striker of this.world.all(Striker)) place(striker, vec2.fromNumbers(5 * sideOf(striker.team), 0.7));
  }
}
