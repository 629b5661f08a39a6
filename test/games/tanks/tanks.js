// A game in the style of one script: its state is its top-level variables.
export const keys = {};
export let scores = [0, 0];
const SIZE = 300;
const { sin, cos } = Math;
const walls = [];
for (let i = 0; i < 12; i++) walls[Math.floor(Math.random() * 60) + 20] = { strength: 3 };
const COMMAND = /[a-z]+/g;
const PRIZES = 'speed reach speed armour';
const tanks = [];
const shells = [];
let prize = null;
let startedAt;
let shake = 0;

function nextId() {
  nextId.last = (nextId.last || 0) + 1;
  return nextId.last;
}

function Tank(side) {
  this.side = side;
  this.x = 15 + 270 * side;
  this.y = 15 + 270 * side;
  this.angle = Math.PI * (side + 0.25);
  this.loaded = true;
  this.prizes = {};
}

Tank.prototype.fire = function () {
  this.loaded = false;
  setTimeout(reload, 300, this);
  const angle = this.angle + (Math.random() - 0.5) ** 3;
  shells[nextId() % 16] = { x: this.x, y: this.y, angle, side: this.side, life: this.prizes.reach ? 120 : 80 };
};

function reload(tank) {
  tank.loaded = true;
}

function dropPrize() {
  const found = COMMAND.exec(PRIZES);
  prize = found && { kind: found[0], x: Math.random() * SIZE, y: Math.random() * SIZE };
}

function advance(thing, distance) {
  const x = (thing.x + distance * cos(thing.angle) + SIZE) % SIZE;
  const y = (thing.y + distance * sin(thing.angle) + SIZE) % SIZE;
  const cell = 10 * Math.floor(y / 30) + Math.floor(x / 30);
  if (cell in walls) return cell;
  Object.assign(thing, { x, y });
}

const touch = (a, b) => Math.hypot(a.x - b.x, a.y - b.y) < 20;

export function start() {
  tanks.push(new Tank(0), new Tank(1));
  startedAt = new Date();
  setInterval(dropPrize, 1500);
}

export const secondsPlayed = () => (Date.now() - startedAt) / 1000;

export function update() {
  for (const tank of tanks) {
    const [left, right, ahead, fire] = ['adwf', 'jlih'][tank.side];
    tank.angle += 0.06 * (!!keys[right] - !!keys[left]);
    if (keys[ahead]) advance(tank, tank.prizes.speed ? 3 : 2);
    if (keys[fire] && tank.loaded) tank.fire();
    if (prize && touch(tank, prize)) [tank.prizes[prize.kind], prize] = [true, null];
  }
  shells.forEach((shell, slot) => {
    const cell = advance(shell, 5);
    const target = tanks[1 - shell.side];
    const hits = touch(shell, target);
    if (cell !== undefined && !--walls[cell].strength) delete walls[cell];
    if (cell !== undefined || hits || !--shell.life) delete shells[slot];
    if (!hits) return;
    shake = 6;
    if (target.prizes.armour) delete target.prizes.armour;
    else scores = scores.map((score, side) => score + (side === shell.side));
  });
}

export function draw(pen) {
  pen.reset();
  if (shake > 0) pen.translate(Math.random() * shake--, 0);
  walls.forEach((_, cell) => void pen.strokeRect(30 * (cell % 10), 30 * Math.floor(cell / 10), 30, 30));
  for (const { x, y } of tanks) pen.fillRect(x - 8, y - 8, 16, 16);
  shells.forEach(({ x, y }) => void pen.fillRect(x, y, 3, 3));
  if (prize) pen.fillText(prize.kind, prize.x, prize.y);
  pen.fillText(`${scores.join(' : ')} after ${secondsPlayed().toFixed(1)} s`, 120, 12);
}
