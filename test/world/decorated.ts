import { fx, mul } from '../../src/math.js';
import { Behaviour, type SyncedList, synced } from '../../src/world.js';

export class Fighter extends Behaviour {
  @synced.int accessor maxHealth = 100;
  @synced.int accessor health = this.maxHealth - 1;
  @synced.fixed accessor x = fx(1.5);
  @synced.oneOf(['idle', 'jab']) accessor move: 'idle' | 'jab' = 'jab';
  @synced.ref(() => Fighter) accessor target: Fighter | null = null;
  @synced.list(synced.int, 2) accessor hits!: SyncedList<number>;

  override onSyncedUpdate(): void {
    this.health--;
    this.target = this;
  }
}

export class Boss extends Fighter {
  @synced.int override accessor health = 500;
  @synced.boolean accessor angry = true;
}

export class Runner extends Behaviour {
  @synced.fixed accessor walk = fx(2);
  @synced.fixed accessor run = mul(this.walk, fx(3));
  @synced.list(synced.int, 2) accessor laps!: SyncedList<number>;
  readonly dash = mul(this.run, fx(2));
  readonly firstLaps = this.laps?.length;

  override onSyncedUpdate(): void {
    this.laps.push(1);
  }
}
