import { isWhole, show } from '../base/error.js';
import { type Axes, positive, refuse, toUnit, toVector } from './numbers.js';
import { type ColliderDesc, loadRapier, type Rotation, type Vector } from './rapier.js';
import { ball, capsule, hasVolume, type Space } from './space.js';

/** Large shapes are kept by name, outside the arena. */
export interface Geometry {
  /** Plain numbers, three to a vertex and three to a triangle. */
  readonly meshes?: Readonly<
    Record<string, { readonly vertices: ArrayLike<number>; readonly indices: ArrayLike<number> }>
  >;
  /** Rows go along z, and columns along x. */
  readonly heightfields?: Readonly<Record<string, readonly ArrayLike<number>[]>>;
}

type TriangleMesh = { readonly vertices: number[]; readonly indices: number[] };

export interface CheckedGeometry {
  readonly meshes: readonly (readonly [string, TriangleMesh])[];
  readonly heightfields: readonly (readonly [string, number[][]])[];
}

const AXES: Axes = ['x', 'y', 'z'];

/** Copies it as 32-bit floats and in order of name, which is the form that is hashed. */
export function checkGeometry({ meshes = {}, heightfields = {} }: Geometry): CheckedGeometry {
  const sorted = <Item>(items: Readonly<Record<string, Item>>): [string, Item][] =>
    Object.entries(items).sort(([a], [b]) => (a < b ? -1 : 1));
  const floats = (name: string, list: ArrayLike<number> | undefined): number[] =>
    Array.from(list ?? [], (value, i) => {
      if (typeof value === 'number' && Math.abs(value) < 2 ** 31) return Math.fround(value) + 0;
      throw refuse(`${name}[${i}] must be a finite number, not ${show(value)}`);
    });
  return {
    meshes: sorted(meshes).map(([name, mesh]) => {
      const vertices = floats(`meshes.${name}.vertices`, mesh?.vertices);
      const indices = Array.from(mesh?.indices ?? []);
      const fits = indices.every((index) => isWhole(index, 0, vertices.length / 3 - 1));
      if (fits && indices.length && !(indices.length % 3) && !(vertices.length % 3))
        return [name, { vertices, indices }];
      throw refuse(`meshes.${name} needs three numbers for each vertex, and three indices of those for each triangle`);
    }),
    heightfields: sorted(heightfields).map(([name, given]) => {
      const rows = Array.from(given ?? [], (row, i) => floats(`heightfields.${name}[${i}]`, row));
      if (rows.length > 1 && rows.every(({ length }) => length > 1 && length === rows[0].length)) return [name, rows];
      throw refuse(`heightfields.${name} needs 2 or more rows of one length, which is 2 or more`);
    }),
  };
}

function named<Item>(items: readonly (readonly [string, Item])[], where: string, name: unknown): Item {
  const found = items.find(([known]) => known === name);
  if (found) return found[1];
  throw refuse(
    `${where} is ${show(name)}, but loadPhysics3D was given: ${items.map(([known]) => known).join(', ') || 'none'}`,
  );
}

export async function loadSpace3D({ meshes, heightfields }: CheckedGeometry): Promise<Space> {
  const rapier = await loadRapier(3, () => import('@dimforge/rapier3d-deterministic-compat'));
  const scratch = { x: 0, y: 0, z: 0, w: 0 };
  const store = (into: Float32Array, at: number): void => {
    into[at] = scratch.x;
    into[at + 1] = scratch.y;
    into[at + 2] = scratch.z;
  };
  return {
    rapier,
    axes: AXES,
    sizes: { position: 3, rotation: 4, velocity: 3, angularVelocity: 3 },
    locks: ['lockX', 'lockY', 'lockZ', 'lockRotation', 'lockRotationX', 'lockRotationY', 'lockRotationZ'],
    shapes: {
      box: {
        fields: ['size'],
        make(name, { size }): ColliderDesc {
          const { x, y, z } = toVector(AXES, `${name}.size`, size, positive);
          return rapier.ColliderDesc.cuboid(x / 2, y / 2, z / 2);
        },
      },
      sphere: ball(rapier),
      capsule: capsule(rapier),
      mesh: {
        fields: ['mesh', 'convex'],
        make(name, { mesh, convex }): ColliderDesc {
          const { vertices, indices } = named(meshes, `${name}.mesh`, mesh);
          if (!convex) return rapier.ColliderDesc.trimesh(new Float32Array(vertices), new Uint32Array(indices));
          if (!hasVolume(vertices, 3)) throw refuse(`${name}.mesh is flat, so it cannot be convex`);
          return rapier.ColliderDesc.convexHull(new Float32Array(vertices)) as ColliderDesc;
        },
      },
      heightfield: {
        fields: ['heightfield', 'size'],
        make(name, { heightfield, size }): ColliderDesc {
          const rows = named(heightfields, `${name}.heightfield`, heightfield);
          const byColumn = new Float32Array(rows[0].flatMap((_, column) => rows.map((row) => row[column])));
          const scale = toVector(AXES, `${name}.size`, size, positive);
          return rapier.ColliderDesc.heightfield(rows.length - 1, rows[0].length - 1, byColumn, scale);
        },
      },
    },
    rotation: (name, value): Rotation =>
      value === undefined ? { x: 0, y: 0, z: 0, w: 1 } : (toUnit([...AXES, 'w'], name, value) as Rotation),
    spin(name, value, scale): Vector {
      const { x, y, z } = toVector(AXES, name, value);
      return { x: x * scale, y: y * scale, z: z * scale };
    },
    between: (a, b): Rotation => ({
      x: a.w * b.x - a.x * b.w - a.y * b.z + a.z * b.y,
      y: a.w * b.y + a.x * b.z - a.y * b.w - a.z * b.x,
      z: a.w * b.z - a.x * b.y + a.y * b.x - a.z * b.w,
      w: a.w * b.w + a.x * b.x + a.y * b.y + a.z * b.z,
    }),
    hinge: (anchor, connectedAnchor, axis) => rapier.JointData.revolute(anchor, connectedAnchor, axis),
    lock(body, spec): void {
      const turns = (lock: unknown): boolean => !spec.lockRotation && !lock;
      body.setEnabledTranslations(!spec.lockX, !spec.lockY, !spec.lockZ, true);
      body.setEnabledRotations(turns(spec.lockRotationX), turns(spec.lockRotationY), turns(spec.lockRotationZ), true);
    },
    readMotion(body, into, at): void {
      body.translation(scratch);
      store(into, at);
      body.rotation(scratch);
      into[at + 3] = scratch.w;
      store(into, at + 4);
      body.linvel(scratch);
      store(into, at + 7);
      body.angvel(scratch);
      store(into, at + 10);
    },
  };
}
