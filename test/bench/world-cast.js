// The classes of a small shooter, to be timed as behaviours and on plain fields.
import { vec2 } from '../../dist/math.js';
import { Behaviour, synced, Transform2D } from '../../dist/world.js';

/** Each class's `fields` hold its first values. */
function cast(Base) {
  class Fighter extends Base {
    static fields = { x: 400, y: 0, vx: 3, vy: 0, health: 100, stun: 0, meter: 0, grounded: true };
    onSyncedUpdate() {
      if (this.stun > 0) this.stun--;
      else this.walk();
      if (this.grounded && this.meter % 50 === 0) {
        this.vy = 12;
        this.grounded = false;
      }
      if (!this.grounded) this.fall();
      this.meter = (this.meter + 1) % 1000;
    }
    walk() {
      this.x += this.vx;
      if (this.x >= 0 && this.x <= 800) return;
      this.vx = -this.vx;
      this.x += this.vx;
      this.stun = 10;
      this.health = this.health > 5 ? this.health - 5 : 100;
    }
    fall() {
      this.vy--;
      this.y = Math.max(0, this.y + this.vy);
      this.grounded = this.y === 0;
    }
  }
  class Shot extends Base {
    static fields = { x: 1, y: 1, vx: 7, vy: 2, life: 90, bounces: 0 };
    onSyncedUpdate() {
      this.x += this.vx;
      this.y += this.vy;
      if (this.x > 800 || this.x < 0) {
        this.vx = -this.vx;
        this.bounces = (this.bounces + 1) & 255;
      }
      if (this.y > 600 || this.y < 0) this.vy = -this.vy;
      if (--this.life === 0) this.life = 90;
    }
  }
  class Spark extends Base {
    static fields = { x: 0.5, y: 0.5, vx: 1.5, vy: 4.5, age: 0 };
    onSyncedUpdate() {
      this.vy -= 0.25;
      this.vx *= 0.98;
      this.x += this.vx;
      this.y += this.vy;
      if (++this.age < 40) return;
      this.age = 0;
      this.x = this.y = 0.5;
      this.vx = 1.5;
      this.vy = 4.5;
    }
  }
  class Drone extends Base {
    static fields = { x: 0, y: 0, goalX: 300, goalY: 200, reload: 0, shots: 0 };
    onSyncedUpdate() {
      const dx = this.goalX - this.x;
      const dy = this.goalY - this.y;
      this.x += Math.sign(dx);
      this.y += Math.sign(dy);
      if (dx * dx + dy * dy < 100) {
        this.goalX = (this.goalX * 31 + 7) % 800;
        this.goalY = (this.goalY * 17 + 3) % 600;
      }
      if (this.reload-- > 0) return;
      this.reload = 30;
      this.shots = (this.shots + 1) & 255;
    }
  }
  class Pickup extends Base {
    static fields = { timer: 0, bob: 0, shown: true };
    onSyncedUpdate() {
      this.timer = (this.timer + 1) % 300;
      this.shown = this.timer < 200;
      if (this.shown) this.bob = Math.abs((this.timer & 15) - 8);
    }
  }
  class Lift extends Base {
    static fields = { y: 0, top: 240, speed: 2, wait: 0 };
    onSyncedUpdate() {
      if (this.wait > 0) this.wait--;
      else {
        this.y += this.speed;
        if (this.y > 0 && this.y < this.top) return;
        this.speed = -this.speed;
        this.wait = 20;
      }
    }
  }
  return [Fighter, Shot, Spark, Drone, Pickup, Lift];
}

const typeOf = (value) =>
  typeof value === 'boolean' ? synced.boolean : Number.isInteger(value) ? synced.int : synced.float;

export const tracked = cast(Behaviour);
for (const type of tracked) {
  const entries = Object.entries(type.fields).map(([name, value]) => [name, typeOf(value).initially(value)]);
  type.fields = Object.fromEntries(entries);
}

// The same text compiled again, so that the engine optimises each copy for its own kind of object. Its fields become
// ordinary class fields.
const plainText = `${cast}`.replace(/static fields = \{(.*)\};/g, (_, list) =>
  `${list};`.replaceAll(':', ' =').replaceAll(',', ';'),
);
export const plain = new Function(`return ${plainText}`)()(class {});

const VELOCITY = vec2.fromNumbers(1, 0.5);

export class Mover extends Behaviour {
  static fields = { velocity: synced.vec2.initially(VELOCITY) };
  onSyncedUpdate() {
    const transform = this.get(Transform2D);
    transform.position = vec2.add(transform.position, this.velocity);
  }
}

export class PlainMover {
  velocity = VELOCITY;
  transform = { position: vec2.fromNumbers(0, 0), rotation: 0, previousPosition: undefined, previousRotation: 0 };
  onSyncedUpdate() {
    const { transform } = this;
    transform.previousPosition = transform.position;
    transform.previousRotation = transform.rotation;
    transform.position = vec2.add(transform.position, this.velocity);
  }
}
