import type { Effect, View } from 'hitconfirm';
import { drawFighter } from './draw-fighter.js';
import { FLOOR, paintStage, WIDTH } from './draw-stage.js';
import { type Hit, INTRO_FRAMES, MAX_HEALTH, PIXEL, type State } from './game.js';

export interface Spark extends Hit {
  readonly bornAt: number;
}

const COLOURS: string[] = ['#ff5d5d', '#3ec5ff', '#7be86b', '#ffd23e', '#c58bff', '#ff9a3e', '#4fe8cf', '#ff8bd0'];
const FRAME_MS: number = 1000 / 60;
const SPARK_MS: number = 260;

/** All that is seen on the canvas. Sparks and the KO live here, outside the game state, driven by effects. */
export class Scene {
  /** Set only from a confirmed effect, so a KO that was merely predicted never shows. */
  knockedOut: boolean = false;
  private readonly pen: CanvasRenderingContext2D;
  private readonly stage: HTMLCanvasElement = paintStage();
  private readonly sparks: Set<Spark> = new Set();

  constructor(canvas: HTMLCanvasElement) {
    this.pen = canvas.getContext('2d', { alpha: false }) as CanvasRenderingContext2D;
  }

  addSpark({ data, late }: Effect<Hit>): Spark {
    // Here too, because a hidden tab draws nothing.
    this.dropOldSparks();
    const spark = { ...data, bornAt: performance.now() - late * FRAME_MS };
    this.sparks.add(spark);
    return spark;
  }

  removeSpark(spark: Spark): void {
    this.sparks.delete(spark);
  }

  draw({ state, previous, alpha }: View<State>, localPlayer: number): void {
    const { pen } = this;
    pen.drawImage(this.stage, 0, 0);
    state.fighters.forEach((fighter, player) => {
      const before = previous.fighters[player] ?? fighter;
      const x = (before.x + (fighter.x - before.x) * alpha) / PIXEL;
      const y = (before.y + (fighter.y - before.y) * alpha) / PIXEL;
      pen.fillStyle = '#0005';
      pen.beginPath();
      pen.ellipse(x, FLOOR, 48 - y / 8, 9 - y / 50, 0, 0, 2 * Math.PI);
      pen.fill();
      pen.translate(x, FLOOR - y);
      drawFighter(pen, fighter, COLOURS[player], previous.frame + (state.frame - previous.frame) * alpha);
      if (player === localPlayer && fighter.health > 0)
        this.write('YOU', 4 * fighter.facing, -182, 16, COLOURS[player]);
      pen.resetTransform();
      this.drawHealth(state, player, player === localPlayer);
    });
    this.dropOldSparks();
    for (const spark of this.sparks) this.drawSpark(spark);
    if (this.knockedOut) this.write('K.O.', WIDTH / 2, 190, 120, '#ffd23e');
    else if (state.frame > 0 && state.frame < INTRO_FRAMES + 30) {
      this.write(state.frame < INTRO_FRAMES ? 'READY' : 'FIGHT!', WIDTH / 2, 180, 80, '#fff');
    }
  }

  private dropOldSparks(): void {
    for (const spark of this.sparks) if (performance.now() - spark.bornAt > SPARK_MS) this.sparks.delete(spark);
  }

  private drawHealth({ fighters }: State, player: number, local: boolean): void {
    const { pen } = this;
    const gap = 24;
    const width = (WIDTH - gap) / fighters.length - gap;
    const left = gap + player * (width + gap);
    const filled = (width * fighters[player].health) / MAX_HEALTH;
    pen.fillStyle = '#0b0818';
    pen.fillRect(left - 3, 21, width + 6, 28);
    pen.fillStyle = '#4a2440';
    pen.fillRect(left, 24, width, 22);
    pen.fillStyle = COLOURS[player];
    // Bars drain towards the middle of the screen.
    pen.fillRect(2 * player < fighters.length ? left + width - filled : left, 24, filled, 22);
    pen.fillStyle = '#fff3';
    pen.fillRect(left, 24, width, 6);
    this.write(`P${player + 1}${local ? ' · YOU' : ''}`, left + width / 2, 72, 18, '#fff');
  }

  private drawSpark({ x, y, direction, bornAt }: Spark): void {
    const { pen } = this;
    const progress = (performance.now() - bornAt) / SPARK_MS;
    pen.translate(x / PIXEL, FLOOR - y / PIXEL);
    pen.scale(direction, 1);
    pen.fillStyle = progress < 0.3 ? '#fff' : '#ffd23e';
    pen.beginPath();
    for (let ray = 0; ray < 9; ray++) {
      pen.rotate((2 * Math.PI) / 9);
      pen.moveTo(6 + 50 * progress, -6 * (1 - progress));
      pen.lineTo(36 + (ray % 3) * 12 + 30 * progress, 0);
      pen.lineTo(6 + 50 * progress, 6 * (1 - progress));
    }
    pen.fill();
    pen.resetTransform();
  }

  private write(text: string, x: number, y: number, size: number, fillStyle: string): void {
    const font = `italic 900 ${size}px system-ui, sans-serif`;
    const outline = { strokeStyle: '#160f26', lineWidth: size / 5, lineJoin: 'round' };
    Object.assign(this.pen, { font, fillStyle, textAlign: 'center' }, outline);
    this.pen.strokeText(text, x, y);
    this.pen.fillText(text, x, y);
  }
}
