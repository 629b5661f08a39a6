import { type Entity, type GameState, type PlayerState, Rounds } from 'hitconfirm/world';
import { chosenCharacter, type Move } from './characters.js';
import { Fighter } from './fighter.js';
import type { input } from './input.js';
import { Projectile } from './projectile.js';
import { type Area, BODY_WIDTH, overlap, WALL, withinWalls } from './space.js';
import type { FightTypes, Impact } from './types.js';

interface Contact {
  readonly source: Fighter | Projectile;
  readonly victim: Fighter;
  readonly move: Move;
  readonly blocked: boolean;
  readonly impact: Impact;
}

const START_X: number = 170;
/** A fighter this far above the other passes over. */
const CLEARANCE: number = 110;
const KO_HITSTOP: number = 28;

/** Runs once both fighters have moved, and finds every contact before it applies any: neither side has an edge. */
export class Referee extends Rounds<typeof input, GameState, PlayerState, FightTypes> {
  override onSyncedUpdate(): void {
    const [one, other] = this.world.all(Fighter);
    if (!one || !other) return;
    separate(one, other);
    if (one.free) one.facing = Math.sign(other.x - one.x) || one.facing;
    if (other.free) other.facing = Math.sign(one.x - other.x) || other.facing;
    if (!this.state.playing) return;
    this.clashProjectiles();
    const contacts = [one, other, ...this.world.all(Projectile)].flatMap(
      (source) => findContact(source, source.owner === one.owner ? other : one) ?? [],
    );
    const strikes = contacts.filter(({ move }) => move.height !== 'throw');
    // A strike beats a throw, and two throws break each other.
    if (!strikes.length && contacts.length === 2) this.breakThrows(one, other);
    else for (const contact of strikes.length ? strikes : contacts) this.land(contact);
  }

  protected override onSpawn({ player }: PlayerState, body: Entity): void {
    const fighter = body.get(Fighter);
    fighter.character = chosenCharacter(this.world.players[player].data, player);
    fighter.facing = player === 0 ? 1 : -1;
    fighter.x = -START_X * fighter.facing;
  }

  protected override onPhase(phase: string): void {
    if (phase === 'playing') this.world.emit('bell');
  }

  protected override standing({ body }: PlayerState): number {
    return body?.get(Fighter).health ?? 0;
  }

  private clashProjectiles(): void {
    const [one, other] = this.world.all(Projectile);
    if (!other || !overlap(one.hitbox, other.hitbox)) return;
    this.world.emit('block', { key: 'clash', data: impactBetween(one.hitbox, other.hitbox, one.facing) });
    one.destroy();
    other.destroy();
  }

  private breakThrows(one: Fighter, other: Fighter): void {
    this.world.emit('block', { key: 'break', data: { x: (one.x + other.x) / 2, y: 140, direction: 1 } });
    for (const fighter of [one, other]) {
      fighter.begin('block');
      fighter.stun = 14;
      fighter.speedX = -11 * fighter.facing;
    }
  }

  private land({ source, victim, move, blocked, impact }: Contact): void {
    const { direction } = impact;
    if (blocked) {
      victim.begin('block');
      victim.stun = move.blockstun;
    } else this.wound(victim, move);
    victim.hitstop = Math.max(victim.hitstop, victim.health > 0 ? move.hitstop : KO_HITSTOP);
    victim.speedX = direction * (victim.action === 'fall' ? Math.ceil(move.push / 2) : move.push);
    victim.facing = -direction;
    if (source instanceof Projectile) source.destroy();
    else {
      source.connected = true;
      source.hitstop = Math.max(source.hitstop, victim.hitstop);
      // A cornered victim cannot give way, so the attacker does. Otherwise jabs would chain for ever.
      if (victim.x * direction > WALL - 20 && source.y === 0 && source.action === 'attack')
        source.speedX = -direction * move.push;
    }
    const kind = blocked ? 'block' : move.damage >= 9 ? 'heavyHit' : 'hit';
    this.world.emit(kind, { key: victim.owner ?? 0, data: impact });
  }

  protected wound(victim: Fighter, move: Move): void {
    if (victim.action !== 'hurt' && victim.action !== 'fall') {
      victim.comboHits = 0;
      victim.healthBeforeCombo = victim.health;
    }
    // Each further hit of a combo does a tenth less, down to a half.
    const damage = Math.ceil((move.damage * Math.max(5, 10 - victim.comboHits)) / 10);
    victim.health = Math.max(0, victim.health - damage);
    victim.comboHits++;
    victim.lastHitAt = this.world.frame;
    victim.stun = move.hitstun;
    const falls = move.knocksDown || victim.y > 0 || victim.health === 0 || victim.action === 'fall';
    victim.begin(falls ? 'fall' : 'hurt');
    if (falls) {
      victim.crouching = false;
      victim.speedY = move.height === 'throw' || victim.health === 0 ? 15 : 9;
    }
    const player = this.playerOf(victim.entity);
    if (victim.health === 0 && player && this.kill(player)) this.world.emit('ko');
  }
}

function findContact(source: Fighter | Projectile, victim: Fighter): Contact | undefined {
  const { hitbox } = source;
  const hurtbox = hitbox && victim.hurtbox;
  if (!hitbox || !hurtbox || !overlap(hitbox, hurtbox)) return undefined;
  const { move, facing } = source;
  if (move.height === 'throw' && (victim.y > 0 || victim.action === 'hurt' || victim.action === 'block'))
    return undefined;
  const direction = source instanceof Projectile ? facing : Math.sign(victim.x - source.x) || facing;
  const impact = impactBetween(hitbox, hurtbox, direction);
  return { source, victim, move, blocked: victim.blocks(move, direction), impact };
}

function impactBetween(a: Area, b: Area, direction: number): Impact {
  const x = (Math.max(a.left, b.left) + Math.min(a.right, b.right)) / 2;
  return { x, y: (Math.max(a.bottom, b.bottom) + Math.min(a.top, b.top)) / 2, direction };
}

function separate(one: Fighter, other: Fighter): void {
  const depth = BODY_WIDTH - Math.abs(one.x - other.x);
  if (depth <= 0 || Math.abs(one.y - other.y) >= CLEARANCE) return;
  // On the same spot, the lower one keeps the side nearer the wall.
  const side = Math.sign(one.x - other.x) || Math.sign(one.x * (other.y - one.y)) || -one.facing;
  const shift = side * Math.ceil(depth / 2);
  const [oneX, otherX] = [one.x + shift, other.x - shift];
  // What a wall refuses of one fighter's share goes to the other.
  const refused = withinWalls(oneX) - oneX + (withinWalls(otherX) - otherX);
  one.x = oneX + refused;
  other.x = otherX + refused;
}
