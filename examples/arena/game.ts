import { defineInput, type Game, type InputData, type MatchOf } from 'hitconfirm';
import { add, clamp, type Fixed, fx, shape, sub, type Vec2, vec2 } from 'hitconfirm/math';
import {
  Behaviour,
  Deathmatch,
  defineWorld,
  type Entity,
  type PlayerState,
  readPrefabs,
  synced,
  Transform2D,
  type World,
} from 'hitconfirm/world';

export const WIDTH: number = 800;
export const HEIGHT: number = 500;
export const SEATS: number = 4;
export const SHIP_RADIUS: number = 16;
export const FULL_HEALTH: number = 100;

const input = defineInput({ left: 'button', right: 'button', up: 'button', down: 'button', fire: 'button' });
export type Pad = InputData<typeof input>;
export type Arena = World<Pad, ArenaTypes>;
export type ArenaMatch = MatchOf<ReturnType<typeof defineArena>>;

interface ArenaTypes {
  effects: { burst: Burst };
}

/** The data of a `burst` effect. */
export interface Burst {
  readonly at: Vec2;
  readonly team: number;
  readonly fatal: boolean;
}

const modeOf = (world: World<Pad>): Deathmatch => world.first(Deathmatch) as Deathmatch;
const positionOf = (entity: Entity): Vec2 => entity.get(Transform2D).position;
const circleOf = (entity: Entity, radius: Fixed): shape.Circle => ({ ...positionOf(entity), radius });

export class Pillar extends Behaviour {
  @synced.fixed accessor radius: Fixed = fx(30);
}

/** The body of a player or a bot. It aims by itself, so that four directions and a button are enough. */
export class Ship extends Behaviour<typeof input, ArenaTypes> {
  @synced.int accessor health: number = FULL_HEALTH;
  @synced.fixed accessor speed: Fixed = fx(3.2);
  @synced.int accessor reloadFrames: number = 16;
  @synced.vec2 accessor velocity: Vec2 = vec2.ZERO;
  @synced.int accessor reload: number = 0;
  @synced.int accessor shots: number = 0;
  @synced.int accessor shield: number = 60;

  get pilot(): PlayerState {
    return modeOf(this.world).playerOf(this.entity) as PlayerState;
  }

  /** From here to the nearest enemy. */
  get toTarget(): Vec2 | undefined {
    const { team } = this.pilot;
    return modeOf(this.world)
      .players.flatMap((other) => (other.team !== team && other.body) || [])
      .map((body) => vec2.sub(positionOf(body), positionOf(this.entity)))
      .sort((a, b) => sub(vec2.length(a), vec2.length(b)))[0];
  }

  /** What a bot would press: it closes in, circles, and fires when near. It only reads, so a page may ask too. */
  autopilot(): Pad {
    const target = this.toTarget ?? vec2.sub(vec2.fromNumbers(WIDTH / 2, HEIGHT / 2), positionOf(this.entity));
    const distance = vec2.length(target);
    const { id } = this.entity;
    const side = Math.floor(this.world.frame / (70 + 13 * (id % 5)) + id) % 2 ? 1 : -1;
    const turn = distance > fx(240) ? 0.6 : distance > fx(130) ? 1.4 : 2.2;
    const { x, y } = vec2.rotate(vec2.normalize(target), fx(side * turn));
    const [low, high] = [fx(-0.38), fx(0.38)];
    const fire = distance < fx(330) && this.toTarget !== undefined;
    return { left: x < low, right: x > high, up: y < low, down: y > high, fire };
  }

  override onSyncedUpdate(): void {
    if (!modeOf(this.world).state.playing) return;
    const pad = this.owner === null ? this.autopilot() : this.input;
    const transform = this.get(Transform2D);
    this.move(transform, pad);
    const { toTarget } = this;
    if (toTarget) transform.rotation = vec2.angle(toTarget);
    if (this.shield) this.shield--;
    if (this.reload) this.reload--;
    else if (pad.fire) this.fire(transform);
  }

  hurt(damage: number, by: PlayerState | undefined): void {
    if (this.shield) return;
    const { pilot } = this;
    this.health = Math.max(0, this.health - damage);
    const data = { at: positionOf(this.entity), team: pilot.team, fatal: !this.health };
    this.world.emit('burst', { key: `${pilot.seat}:${this.health}`, data });
    if (!this.health) modeOf(this.world).kill(pilot, by);
  }

  private move(transform: Transform2D, { left, right, up, down }: Pad): void {
    const wanted = vec2.withLength(vec2.fromNumbers(+right - +left, +down - +up), this.speed);
    const radius = fx(SHIP_RADIUS);
    this.velocity = vec2.lerp(this.velocity, wanted, fx(0.2));
    let at = vec2.add(transform.position, this.velocity);
    for (const pillar of this.world.all(Pillar))
      at = vec2.add(at, shape.pushOut({ ...at, radius }, circleOf(pillar.entity, pillar.radius)) ?? vec2.ZERO);
    transform.position = {
      x: clamp(at.x, radius, sub(fx(WIDTH), radius)),
      y: clamp(at.y, radius, sub(fx(HEIGHT), radius)),
    };
  }

  private fire({ position, rotation }: Transform2D): void {
    const { seat, team } = this.pilot;
    this.reload = this.reloadFrames;
    this.spawn(++this.shots % 4 ? 'bolt' : 'heavy-bolt', {
      with: [
        Transform2D.with({ position, rotation: add(rotation, this.world.random.fixed(fx(-0.08), fx(0.08))) }),
        Projectile.with({ seat, team }),
      ],
    });
  }
}

export class Projectile extends Behaviour<typeof input> {
  @synced.fixed accessor speed: Fixed = fx(8);
  @synced.fixed accessor radius: Fixed = fx(4);
  @synced.int accessor damage: number = 10;
  @synced.int accessor framesLeft: number = 60;
  /** Of whoever fired it. */
  @synced.int accessor seat: number = 0;
  @synced.int accessor team: number = 0;

  override onSyncedUpdate(): void {
    const transform = this.get(Transform2D);
    transform.position = vec2.add(transform.position, vec2.scale(vec2.fromAngle(transform.rotation), this.speed));
    const touches = (other: Entity, radius: Fixed): boolean =>
      shape.overlaps(circleOf(this.entity, this.radius), circleOf(other, radius));
    const struck = this.world
      .all(Ship)
      .find((ship) => touches(ship.entity, fx(SHIP_RADIUS)) && ship.health && ship.pilot.team !== this.team);
    struck?.hurt(this.damage, modeOf(this.world).playerOf(this.seat));
    const blocked = this.world.all(Pillar).some(({ entity, radius }) => touches(entity, radius));
    if (struck || blocked || --this.framesLeft === 0) this.destroy();
  }
}

/** Takes the text of arena.json. */
export function defineArena(prefabs: string): Game<Pad, Arena, ArenaTypes> {
  return defineWorld({
    version: 'arena-1',
    input,
    players: { min: 1, max: SEATS },
    behaviours: { Ship, Projectile, Pillar },
    prefabs: [readPrefabs(prefabs, 'arena.json')],
    player: 'ship',
    // Bots fill the seats that players do not, and those that they leave.
    mode: Deathmatch.with({
      teams: 2,
      toWin: 15,
      roundSeconds: 180,
      botPrefab: 'drone',
      bots: SEATS,
      botsPerPlayer: -1,
    }),
  });
}
