import * as math from 'hitconfirm/math';

const { fx, mat3, mat4, quat, shape, spline, vec2, vec3, ONE } = math;

const WALL = shape.box(0, 0, 40, 30);
const POST = shape.circle(25, 10, 18);
const PATH = [vec2.fromNumbers(-30, 5), vec2.fromNumbers(12.5, 40), vec2.fromNumbers(33, -21), vec2.ZERO];

function scalars(random) {
  const a = random.fixed(fx(-2e8), fx(2e8));
  const b = random.fixed(math.HALF, fx(4));
  const u = random.fixed(math.neg(ONE), ONE);
  const angle = random.fixed(math.neg(math.TWO_PI), math.add(math.PI, math.HALF_PI));
  return [
    [math.add, math.sub, math.mul, math.div, math.rem, math.min, math.max, math.atan2].map((f) => f(a, b)),
    [math.abs, math.sign, math.floor, math.ceil, math.trunc, math.round, math.isFixed].map((f) => f(a)),
    [math.sin, math.cos, math.atan, math.toRadians].map((f) => f(a)),
    [math.tan(angle), math.toDegrees(angle), math.asin(u), math.acos(u), math.exp(math.mul(u, fx(21)))],
    [math.sqrt, math.log].map((f) => f(math.clamp(a, math.EPSILON, math.MAX_FIXED))),
    [math.pow(b, math.mul(u, fx(15))), math.pow(b, fx(random.int(-9, 9))), fx(math.toNumber(a) / 3)],
    [math.lerp(a, b, u), math.moveToward(u, a, b), math.smoothstep(math.ZERO, b, u)],
  ];
}

function vectors(vec, a, b, t) {
  const pairs = [vec.add, vec.sub, vec.dot, vec.cross, vec.distance, vec.equals].map((f) => f(a, b));
  const sized = [vec.scale, vec.withLength, vec.clampLength].map((f) => f(a, t));
  const singles = [vec.neg, vec.mirror, vec.length].map((f) => f(a));
  return [pairs, sized, singles, vec.lerp(a, b, t), vec.reflect(a, vec.normalize(b))];
}

function matrices(mat, m, point) {
  const product = mat.mul(mat.transpose(m), mat.IDENTITY);
  return [mat.invert(m), mat.determinant(product), mat.transformPoint(m, point), mat.transformDirection(m, point)];
}

/** Moves a body for one tick. `results` holds what every part of the math gave along the way. */
export function exercise({ position, rotation }, stick, random) {
  const t = random.fixed();
  const facing = random.chance(math.HALF) ? 1 : -1;
  const goal = spline.catmullRom(PATH, random.fixed(0, fx(4)), true);
  const wander = vec2.rotate(vec2.add(random.inUnitCircle(), stick), vec2.angle(position));
  const moved = vec2.add(vec2.lerp(position, goal, fx(0.1)), wander);
  const body = shape.place(random.pick([shape.box(2, 0, 6, 9), shape.circle(1, 1, 5)]), moved, facing);
  const axis = vec3.add(random.inUnitSphere(), vec3.fromNumbers(0, 2, 0));
  const turned = quat.slerp(quat.mul(quat.fromAxisAngle(axis, t), rotation), quat.fromEuler(axis), t);
  const arm = quat.rotate(quat.normalize(quat.invert(turned)), vec3.fromNumbers(900, -17, 3.25));
  const results = [
    scalars(random),
    vectors(vec2, moved, vec2.perpendicular(vec2.fromAngle(t)), t),
    vectors(vec3, arm, axis, t),
    matrices(mat3, mat3.compose(moved, t), goal),
    matrices(mat4, mat4.compose(axis, turned), arm),
    [spline.bezier(...PATH, t), spline.hermite(arm, axis, vec3.ZERO, arm, t), quat.equals(turned, quat.IDENTITY)],
    [shape.overlaps(body, POST), shape.contains(POST, moved), shape.pushOutX(body, POST, facing)],
    [random.shuffle([1, 2, 3, 4]), random.next(), random.int(0, 2 ** 50)],
  ];
  return { position: vec2.add(moved, shape.pushOut(body, WALL, facing) ?? vec2.ZERO), rotation: turned, results };
}

/** Folds results into a hash. Going by their bits tells -0 from 0, which a state's checksum does not. */
export function fold(hash, value) {
  if (typeof value === 'object') return Object.values(value).reduce(fold, hash);
  scratch.setFloat64(0, Number(value));
  const mixed = Math.imul(Math.imul(hash ^ scratch.getInt32(0), 16777619) ^ scratch.getInt32(4), 16777619);
  return mixed ^ (mixed >>> 15);
}

const scratch = new DataView(new ArrayBuffer(8));
