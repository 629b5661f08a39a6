// A world in which the input decides what is spawned, destroyed, referred to, started and drawn. It takes the library
// as an argument, so that a fresh process can build it from the package.
export function churnGame({ defineInput }, { Behaviour, defineWorld, script, synced, Transform2D }) {
  const input = defineInput({ n: { type: 'int', min: 0, max: 15 } });
  const stir = (hash, value) => (Math.imul(hash ^ value, 0x2c1b3c6d) >>> 3) + 1;

  class Ledger extends Behaviour {
    static fields = { hash: synced.int };
    note(value) {
      this.hash = stir(this.hash, value);
    }
  }
  class Thing extends Behaviour {
    static fields = {
      age: synced.int,
      friend: synced.ref(() => Thing),
      seen: synced.list(synced.ref(), 3),
      marks: synced.map(synced.string(2), synced.fixed, 2),
    };
    static life = script()
      .wait((thing) => thing.world.random.int(0, 4))
      .repeat(2, (s) => s.do((thing) => thing.note(1)).repeat(2, (t) => t.wait(1)))
      .branch(
        (thing) => thing.friend,
        (s) => s.until((thing) => !thing.friend),
        (s) => s.do((thing) => thing.spawn('small')),
      )
      .do((thing) => thing.destroy());

    note(what) {
      this.world.first(Ledger).note(16 * this.entity.id + what);
    }
    onSyncedStart() {
      this.note(2);
    }
    onSyncedUpdate() {
      this.note(3 + (this.friend?.age ?? 0) + [...this.seen].filter(Boolean).length + this.marks.size);
      this.age++;
    }
    onSyncedDestroy() {
      this.note(4);
    }
  }
  class Hand extends Behaviour {
    onPreSyncedUpdate() {
      const { world } = this;
      const things = world.all(Thing);
      const pick = () => things[world.random.int(0, things.length - 1)];
      const { n } = this.input;
      if (n < 5 && n > 0 && things.length < 40)
        this.spawn(n % 2 ? 'small' : 'big', { owner: n > 2 ? null : this.owner });
      if (n < 5 || !things.length) return;
      const thing = pick();
      if (n < 8) thing.destroy();
      else if (n === 8) thing.friend = pick();
      else if (n === 9) thing.seen = [pick().entity, ...thing.seen].slice(0, 3);
      else if (n === 10) thing.enabled = !thing.enabled;
      else if (n === 11) thing.cancel(Thing.life);
      else if (n === 12) thing.marks.delete('🥊') || thing.marks.set('🥊', world.randomStream('loot').int(0, 99));
      else if (n === 13) for (const other of things.slice(3)) other.destroy();
      else thing.start(Thing.life);
    }
  }
  const prefabs = [
    { name: 'small', components: [Thing] },
    { name: 'big', extends: 'small', components: [Transform2D, Thing.with({ age: 7 })] },
  ];
  return defineWorld({
    version: '1',
    input,
    behaviours: { Ledger, Thing, Hand },
    prefabs,
    scene: [Ledger],
    player: Hand,
    randomStreams: ['loot'],
  });
}

export const SETUP = { seed: 7, players: [{ name: '' }, { name: '' }], tickRate: 60 };

export function stepWith(game, world, numbers) {
  game.step(
    world,
    numbers.map((n) => ({ n })),
    { gone: () => false, away: () => false },
  );
}

/** What the objects show, which the checksum of the memory would not reveal. */
export const census = (world) =>
  world.entities.map(({ id, prefab, owner, behaviours }) => [
    id,
    prefab,
    owner,
    behaviours.map(({ age, friend, enabled }) => [age, friend?.entity.id, enabled]),
  ]);
