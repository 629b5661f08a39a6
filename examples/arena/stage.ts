import { toNumber } from 'hitconfirm/math';
import { bindViews, type Entity, SpawnPoint, Transform2D, type ViewBinding } from 'hitconfirm/world';
import { element } from '../shared/page.js';
import { type Pose, smoothPoses } from '../shared/poses.js';
import type { ArenaMatch } from './game.js';
import { type Burst, FULL_HEALTH, Pillar, Projectile, SHIP_RADIUS, Ship } from './game.js';
import { nameOf } from './hud.js';
import { TEAMS } from './teams.js';

function shapeIn(parent: Element, tag: string, attributes: Record<string, string | number>): SVGElement {
  const made = parent.appendChild(document.createElementNS('http://www.w3.org/2000/svg', tag));
  for (const [name, value] of Object.entries(attributes)) made.setAttribute(name, String(value));
  return made;
}

/** Keeps one SVG group for each entity that can be seen, and plays the bursts. */
export function bindStage(match: ArenaMatch): ViewBinding {
  match.onEffect('burst', {
    play: ({ data }): SVGElement => burst(data),
    cancel: (_, ring): void => ring.remove(),
  });
  const poses = smoothPoses(match);
  let poseOf: (entity: Entity) => Pose;
  const views = bindViews<SVGElement>({
    create,
    update(sprite: SVGElement, entity: Entity): void {
      const { x, y, rotation } = poseOf(entity);
      const ship = entity.find(Ship);
      // Set on every frame, since a rollback can give an entity's id to another bot's bolt.
      const team = (ship?.pilot ?? entity.find(Projectile) ?? entity.find(SpawnPoint))?.team;
      if (team !== undefined) sprite.setAttribute('color', TEAMS[team].colour);
      sprite.setAttribute('transform', `translate(${x} ${y})`);
      const [hull, health, label] = sprite.children;
      hull.setAttribute('transform', `rotate(${(rotation * 180) / Math.PI})`);
      if (!ship) return;
      const name = nameOf(match, ship.pilot.seat);
      sprite.classList.toggle('shielded', ship.shield > 0);
      sprite.classList.toggle('local', match.players[ship.pilot.player]?.local === true);
      health.setAttribute('width', String((2 * SHIP_RADIUS * ship.health) / FULL_HEALTH));
      if (label.textContent !== name) label.textContent = name;
    },
    drop: (sprite: SVGElement): void => sprite.remove(),
  });
  return {
    sync(world, alpha): void {
      poseOf = poses();
      views.sync(world, alpha);
    },
    clear: (): void => views.clear(),
  };
}

function create(entity: Entity): SVGElement | undefined {
  if (!entity.find(Transform2D)) return undefined;
  const sprite = shapeIn(element('#sprites'), 'g', {});
  const pillar = entity.find(Pillar);
  const projectile = entity.find(Projectile);
  if (pillar) {
    shapeIn(sprite, 'circle', { class: 'pillar', r: toNumber(pillar.radius) });
    shapeIn(sprite, 'circle', { class: 'pillar', r: toNumber(pillar.radius) - 12 });
  } else if (projectile) {
    const radius = toNumber(projectile.radius);
    shapeIn(sprite, 'ellipse', { class: 'bolt', cx: -radius, rx: 2.2 * radius, ry: radius });
  } else if (entity.find(Ship)) {
    shapeIn(sprite, 'path', { class: 'hull', d: 'M20 0-13 14-6 0-13-14Z' });
    shapeIn(sprite, 'rect', { x: -SHIP_RADIUS, y: 25, height: 4, rx: 2 });
    shapeIn(sprite, 'text', { y: -28 });
    shapeIn(sprite, 'circle', { class: 'shield', r: SHIP_RADIUS + 7 });
  } else shapeIn(sprite, 'circle', { class: 'pad', r: 28 });
  return sprite;
}

function burst({ at, team, fatal }: Burst): SVGElement {
  const place = { cx: toNumber(at.x), cy: toNumber(at.y), r: fatal ? 70 : 28 };
  const ring = shapeIn(element('#bursts'), 'circle', { ...place, color: TEAMS[team].colour });
  // Not at the end of its animation, which a hidden tab never plays.
  setTimeout((): void => ring.remove(), 500);
  return ring;
}
