import { fade, glow, HEIGHT, oval, type Pen, scatter, shape, WIDTH } from './pen.js';

const SHORE: number = 352;
const DECK: number = 432;

/** Paints the scenery once, so that a frame only has to copy it. */
export function paintStage(): HTMLCanvasElement {
  const canvas = Object.assign(document.createElement('canvas'), { width: WIDTH, height: HEIGHT });
  const pen = canvas.getContext('2d') as Pen;
  paintSky(pen);
  paintHills(pen);
  paintLake(pen);
  paintDeck(pen);
  paintLanterns(pen);
  return canvas;
}

export function drawPetals(pen: Pen, time: number): void {
  for (let petal = 0; petal < 22; petal++) {
    const speed = 0.5 + scatter(petal);
    const x = WIDTH - ((scatter(petal + 40) * WIDTH + time * speed) % WIDTH);
    const y = (scatter(petal + 80) * HEIGHT + time * speed * 0.55) % HEIGHT;
    oval(
      pen,
      [x, y + 8 * Math.sin(time / 30 + petal)],
      3.2 * speed,
      0.6 + 1.6 * Math.abs(Math.sin(time / 14 + petal)),
      '#ffc2d4b0',
    );
  }
}

function paintSky(pen: Pen): void {
  // Bands in place of a gradient suit the flat shading of the fighters.
  for (let band = 0; band < 22; band++) {
    const depth = band / 21;
    pen.fillStyle = `hsl(${250 + 135 * depth ** 1.7} ${46 + 44 * depth ** 4}% ${13 + 54 * depth ** 1.4}%)`;
    pen.fillRect(0, band * 16, WIDTH, 16);
  }
  for (let star = 0; star < 70; star++) {
    const size = 0.5 + scatter(star + 9);
    oval(pen, [scatter(star) * WIDTH, scatter(star + 99) * 170], size, size, '#ffffffa0');
  }
  for (const radius of [190, 155, 128]) oval(pen, [WIDTH / 2, 278], radius, radius, '#ffc48a1c');
  oval(pen, [WIDTH / 2, 278], 108, 108, '#ffe3a3');
  for (let cloud = 0; cloud < 13; cloud++) {
    const [x, y, length] = [scatter(cloud + 200) * 900 - 60, 140 + cloud * 11, 90 + scatter(cloud + 300) * 150];
    shape(
      pen,
      `M${x} ${y} h${length} a4 4 0 0 1 0 8 h${-length} a4 4 0 0 1 0-8`,
      cloud % 2 ? '#ff9e9440' : '#7a2f7850',
    );
  }
}

function paintHills(pen: Pen): void {
  for (const [layer, colour] of ['#b8507e', '#803672', '#4e2560'].entries()) {
    let ridge = `M0 ${SHORE}`;
    for (let x = 0; x <= WIDTH; x += 32) {
      const rise = Math.abs(x / WIDTH - 0.5) * (270 - 70 * layer) * (0.72 + 0.28 * scatter(x + layer));
      ridge += `L${x} ${Math.min(SHORE, 336 + 14 * layer - rise)}`;
    }
    shape(pen, `${ridge} V${SHORE}Z`, colour);
  }
  paintTower(pen, 112, 322, 1);
  paintTower(pen, 856, 326, 0.72);
}

function paintTower(pen: Pen, x: number, base: number, size: number): void {
  pen.save();
  pen.translate(x, base);
  pen.scale(size, size);
  shape(pen, 'M-90 36 L-40-2 H40 L90 36Z', '#371b4e');
  for (let storey = 0; storey < 4; storey++) {
    shape(pen, 'M-30 0 V-26 Q-50-24-58-36 Q-30-34-20-48 H20 Q30-34 58-36 Q50-24 30-26 V0Z', '#371b4e');
    shape(pen, 'M-18-6 h7 v-13 h-7Z M-4-6 h8 v-13 h-8Z M11-6 h7 v-13 h-7Z', '#ffb866');
    pen.translate(0, -44);
    pen.scale(0.84, 0.84);
  }
  shape(pen, 'M-6 0 L0-46 L6 0Z', '#371b4e');
  pen.restore();
}

function paintLake(pen: Pen): void {
  for (const [band, colour] of ['#c95a7c', '#a84878', '#863a71', '#672f68', '#4e2560'].entries())
    shape(pen, `M0 ${SHORE + 16 * band} h${WIDTH} v16 H0Z`, colour);
  for (let ripple = 0; ripple < 13; ripple++)
    oval(pen, [WIDTH / 2 + 50 * (scatter(ripple) - 0.5), SHORE + 3 + 6 * ripple], 104 - 6 * ripple, 1.6, '#ffdca0c0');
}

function paintDeck(pen: Pen): void {
  shape(pen, `M0 ${DECK - 44} h${WIDTH} v7 H0Z M0 ${DECK - 20} h${WIDTH} v4 H0Z`, '#2c163f');
  for (let x = 30; x < WIDTH; x += 100) shape(pen, `M${x - 5} ${DECK} v-52 l5-7 l5 7 v52Z`, '#2c163f');
  for (const [row, colour] of ['#7d4560', '#6d3b5a', '#5b3152', '#472647', '#341c3b'].entries()) {
    const top = DECK + 9 * row + 3 * row ** 2;
    shape(pen, `M0 ${top} H${WIDTH} V${HEIGHT} H0Z`, colour);
    shape(pen, `M0 ${top} H${WIDTH} v1 H0Z`, row ? '#1d102c70' : '#ffb98a');
  }
  for (let board = -9; board <= 9; board++)
    shape(pen, `M${WIDTH / 2 + board * 60} ${DECK} h1 L${WIDTH / 2 + board * 118 + 2} ${HEIGHT} h-2Z`, '#1d102c60');
  shape(pen, `M400 ${DECK} H560 L660 ${HEIGHT} H300Z`, fade(pen, DECK, HEIGHT, '#ffb98a40', '#ffb98a00'));
}

function paintLanterns(pen: Pen): void {
  for (const side of [1, -1]) {
    pen.setTransform(side, 0, 0, 1, side > 0 ? 0 : WIDTH, 0);
    shape(pen, `M6 ${DECK + 6} V132 H0 V120 H52 l10-8 l-5 20 H22 V${DECK + 6}Z M44 130 h2 v110 h-2Z`, '#211131');
    for (const y of [166, 208, 250]) {
      glow(pen, [45, y], 38, '#ff7a45');
      oval(pen, [45, y], 14, 16, '#f2583f');
      oval(pen, [45, y], 7, 15, '#ffc571');
      shape(pen, `M38 ${y - 18} h14 v4 h-14Z M38 ${y + 14} h14 v4 h-14Z`, '#211131');
    }
  }
  pen.resetTransform();
}
