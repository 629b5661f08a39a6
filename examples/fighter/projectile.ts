import { Behaviour, synced } from 'hitconfirm/world';
import { CHARACTER_IDS, type CharacterId, FRAME_DATA, type Move } from './characters.js';
import { type Area, place, WALL } from './space.js';

export class Projectile extends Behaviour {
  @synced.oneOf(CHARACTER_IDS) accessor character: CharacterId = CHARACTER_IDS[0];
  @synced.int accessor x = 0;
  @synced.int accessor facing = 1;

  get move(): Move {
    return FRAME_DATA[this.character].moves.special;
  }

  get hitbox(): Area {
    return place(this.move.box, this.x, 0, this.facing);
  }

  override onPreSyncedUpdate(): void {
    this.x += this.facing * (this.move.projectileSpeed ?? 0);
    if (this.x * this.facing > WALL + 80) this.destroy();
  }
}
