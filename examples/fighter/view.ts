import { Fighter } from './fighter.js';
import type { FightMatch } from './game.js';

export interface FightView {
  muted: boolean;
  attach(match: FightMatch): () => void;
  draw(match: FightMatch, alpha: number): void;
  drawIdle(): void;
}

export function createView(canvas: HTMLCanvasElement, { sound = true }: { sound?: boolean } = {}): FightView {
  const pen = canvas.getContext('2d') as CanvasRenderingContext2D;
  let background = '#3a1c5c';
  const drawIdle = (): void => {
    pen.fillStyle = background;
    pen.fillRect(0, 0, 960, 540);
  };
  return {
    muted: !sound,
    attach: (match) => match.onEffect('ko', { confirm: () => (background = '#a1396b') }),
    drawIdle,
    draw(match): void {
      drawIdle();
      pen.fillStyle = '#ffd23e';
      for (const { x, y, health, owner } of match.state?.all(Fighter) ?? []) {
        pen.fillRect(444 + x, 280 - y, 72, 210);
        pen.fillRect(owner ? 520 : 40, 30, 4 * health, 24);
      }
    },
  };
}
