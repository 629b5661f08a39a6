import fc from 'fast-check';
import { expect, test } from 'vitest';
import { fx, HALF, HALF_PI, mat3, mat4, neg, ONE, quat, spline, vec2, vec3 } from '../../src/math.js';
import { fixedUpTo, forAll, gap, vec2UpTo, vec3UpTo } from './support.js';

const v2 = vec2.fromNumbers;
const v3 = vec3.fromNumbers;
const angles = fixedUpTo(20);
const rotations = vec3UpTo(19).map(quat.fromEuler);

test.each([
  ['vec2', vec2, vec2UpTo],
  ['vec3', vec3, vec3UpTo],
])('%s commutes with mirroring, and measures long and short vectors', (_, vec, upTo) => {
  forAll([upTo(24), upTo(24), fixedUpTo(20)], (a, b, t) => {
    for (const name of ['add', 'sub', 'lerp', 'reflect']) {
      expect(vec[name](vec.mirror(a), vec.mirror(b), t)).toEqual(vec.mirror(vec[name](a, b, t)));
    }
    for (const name of ['scale', 'withLength', 'clampLength', 'normalize', 'neg']) {
      expect(vec[name](vec.mirror(a), Math.abs(t))).toEqual(vec.mirror(vec[name](a, Math.abs(t))));
    }
  });
  forAll([upTo(46)], (v) => {
    const length = Math.hypot(...Object.values(v));
    expect(Math.abs(vec.length(v) - length)).toBeLessThan(0.6);
    const exact = Object.values(v).map((part) => (part / (length || 1)) * ONE);
    expect(gap(Object.values(vec.normalize(v)), exact)).toBeLessThan(0.501);
  });
});

test('known vector results', () => {
  expect([vec2.dot(v2(1, 2), v2(3, 4)), vec2.cross(v2(1, 2), v2(3, 4))]).toEqual([fx(11), fx(-2)]);
  expect([vec2.distance(v2(1, 1), v2(4, 5)), vec3.distance(vec3.ZERO, v3(2, 3, 6))]).toEqual([fx(5), fx(7)]);
  expect(vec3.dot(v3(1, 2, 3), v3(4, 5, 6))).toBe(fx(32));
  expect(vec3.cross(v3(1, 2, 3), v3(4, 5, 6))).toEqual(v3(-3, 6, -3));
  expect(vec2.reflect(v2(3, -4), v2(0, 1))).toEqual(v2(3, 4));
  expect([10, 2.5].map((limit) => vec2.clampLength(v2(3, 4), fx(limit)))).toEqual([v2(3, 4), v2(1.5, 2)]);
  expect([vec2.fromAngle(HALF_PI), vec2.perpendicular(v2(1, 0))]).toEqual([v2(0, 1), v2(0, 1)]);
  expect(vec2.angle(v2(0, 5))).toBe(HALF_PI);
});

test('vec2.rotate is within 0.6 steps, and mirrors', () => {
  forAll([vec2UpTo(45), angles], (v, angle) => {
    const [cos, sin] = [Math.cos(angle / ONE), Math.sin(angle / ONE)];
    expect(gap(vec2.rotate(v, angle), { x: v.x * cos - v.y * sin, y: v.x * sin + v.y * cos })).toBeLessThan(0.6);
    expect(vec2.rotate(vec2.mirror(v), neg(angle))).toEqual(vec2.mirror(vec2.rotate(v, angle)));
  });
});

test('quaternions turn right-handedly, compose and invert', () => {
  const about = (axis, angle) => quat.fromAxisAngle(v3(...axis), angle);
  expect(quat.rotate(about([0, 0, 9], HALF_PI), v3(1, 0, 0))).toEqual(v3(0, 1, 0));
  forAll([vec3UpTo(19)], (e) => {
    const inTurn = quat.mul(about([0, 1, 0], e.y), quat.mul(about([1, 0, 0], e.x), about([0, 0, 1], e.z)));
    expect(gap(quat.fromEuler(e), inTurn)).toBeLessThanOrEqual(3);
  });
  forAll([rotations, rotations, vec3UpTo(16)], (a, b, v) => {
    expect(gap(quat.rotate(quat.mul(a, b), v), quat.rotate(a, quat.rotate(b, v)))).toBeLessThanOrEqual(5);
    expect(gap(quat.rotate(quat.invert(a), quat.rotate(a, v)), v)).toBeLessThanOrEqual(1);
  });
});

test('slerp is steady and takes the short way', () => {
  const turn = (radians) => quat.fromAxisAngle(v3(1, 2, 3), fx(radians));
  expect(gap(quat.slerp(turn(0), turn(2), fx(0.25)), turn(0.5))).toBeLessThanOrEqual(1);
  expect(gap(quat.slerp(turn(0), turn(2 * Math.PI - 1), HALF), turn(-0.5))).toBeLessThanOrEqual(1);
  forAll([rotations, fixedUpTo(16)], (q, t) => expect(gap(quat.slerp(q, q, t), q)).toBeLessThanOrEqual(1));
});

test('matrices agree with vectors and quaternions, and invert', () => {
  const sizes = fc.integer({ min: HALF, max: fx(2) });
  forAll(
    [vec3UpTo(18), rotations, angles, sizes, vec3UpTo(17)],
    (at, q, angle, size, p) => {
      const flat = mat3.compose(at, angle, { x: size, y: size });
      const solid = mat4.compose(at, q, { x: size, y: size, z: size });
      expect(gap(mat3.transformPoint(flat, p), vec2.add(at, vec2.rotate(vec2.scale(p, size), angle)))).toBeLessThan(8);
      expect(gap(mat4.transformPoint(solid, p), vec3.add(at, quat.rotate(q, vec3.scale(p, size))))).toBeLessThan(8);
      expect(gap(mat3.mul(flat, mat3.invert(flat)), mat3.IDENTITY)).toBeLessThan(8);
      expect(gap(mat4.mul(solid, mat4.invert(solid)), mat4.IDENTITY)).toBeLessThan(8);
    },
    300,
  );
  const stretch = mat4.compose(vec3.ZERO, quat.IDENTITY, v3(2, 3, -4));
  expect(mat4.transformPoint(mat4.mul(stretch, mat4.compose(v3(1, 1, 1))), vec3.ZERO)).toEqual(v3(2, 3, -4));
  expect(mat4.determinant(stretch)).toBe(fx(-24));
  expect(mat3.transpose([1, 2, 3, 4, 5, 6, 7, 8, 9])).toEqual([1, 4, 7, 2, 5, 8, 3, 6, 9]);
});

test('a Bézier curve is within 0.6 steps of exact, and Hermite and Catmull-Rom curves are the same cubic', () => {
  const point = fixedUpTo(40).map((value) => value * 6);
  forAll([point, point, point, point, fc.integer({ min: 0, max: ONE })], (a, b, c, d, t) => {
    const [u, v] = [BigInt(t), BigInt(ONE - t)];
    const exact = BigInt(a) * v ** 3n + 3n * u * v * (BigInt(b) * v + BigInt(c) * u) + BigInt(d) * u ** 3n;
    const result = spline.bezier(a, b, c, d, t);
    expect(Math.abs(Number((BigInt(result) << 48n) - exact) / 2 ** 48)).toBeLessThan(0.6);
    expect(Math.abs(spline.hermite(a, 3 * (b - a), d, 3 * (d - c), t) - result)).toBeLessThanOrEqual(1);
    const middle = spline.hermite(b, (c - a) / 2, c, (d - b) / 2, t);
    expect(Math.abs(spline.catmullRom([a, b, c, d], ONE + t) - middle)).toBeLessThanOrEqual(1);
  });
});

test.each([[v2], [v3]])('a path passes through its points, and stops or loops', (make) => {
  const path = [make(0, 0, 1), make(4, 1, 2), make(-2, 7, 3)];
  const at = (closed) =>
    [-1, 0, 1, 2, 3].map((place) => path.findIndex((p) => !gap(p, spline.catmullRom(path, fx(place), closed))));
  expect(at(false)).toEqual([0, 0, 1, 2, 2]);
  expect(at(true)).toEqual([2, 0, 1, 2, 0]);
});

test.each([
  [() => mat3.invert([1.1, 2.2, 3.3, 1.1, 2.2, 3.3, 7.7, 8.1, 9.9].map((n) => fx(n * 1e4))), /determinant is 0/],
  [() => quat.fromAxisAngle(vec3.ZERO, ONE), /axis of length 0/],
  [() => quat.normalize({ x: 0, y: 0, z: 0, w: 0 }), /length 0/],
  [() => vec3.length(v2(1, 1)), /not a Fixed/],
  [() => spline.catmullRom([], 0), /at least one point/],
])('%s names its cause', (run, message) => expect(run).toThrow(message));
