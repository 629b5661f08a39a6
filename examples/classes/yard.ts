// A game as it might be written with no thought of a network. It imports nothing.
const WIDTH: number = 480;
const GROUND: number = 180;
const RELOAD_FRAMES: number = 30;
const MOST_SNOWBALLS: number = 40;

export interface Pad {
  left: boolean;
  right: boolean;
  toss: boolean;
}

class Child {
  hits: number = 0;
  private reload: number = 0;

  constructor(
    readonly yard: Yard,
    readonly colour: string,
    public x: number,
  ) {}

  get rival(): Child {
    return this.yard.children[this.yard.children[0] === this ? 1 : 0];
  }

  update(pad: Pad): void {
    this.x = Math.max(20, Math.min(WIDTH - 20, this.x + 2 * (+pad.right - +pad.left)));
    if (this.reload > 0) this.reload--;
    else if (pad.toss) {
      this.yard.snowballs.push(new Snowball(this));
      this.reload = RELOAD_FRAMES;
    }
  }

  draw(pen: CanvasRenderingContext2D): void {
    pen.fillStyle = this.colour;
    pen.fillRect(this.x - 10, GROUND - 40, 20, 40);
    pen.fillText(String(this.hits), this.x - 4, GROUND - 48);
  }
}

export class Snowball {
  private x: number;
  private y: number = GROUND - 40;
  private readonly speed: { x: number; y: number };

  constructor(private readonly thrower: Child) {
    this.x = thrower.x;
    this.speed = { x: thrower.rival.x < thrower.x ? -4 : 4, y: -6 };
  }

  update(): void {
    if (this.y >= GROUND) return;
    this.speed.y += 0.25;
    this.x += this.speed.x;
    this.y = Math.min(GROUND, this.y + this.speed.y);
    if (this.y > GROUND - 40 && Math.abs(this.x - this.thrower.rival.x) < 14) {
      this.thrower.hits++;
      this.y = GROUND;
    }
  }

  draw(pen: CanvasRenderingContext2D): void {
    pen.fillStyle = 'white';
    pen.fillRect(this.x - 4, this.y - 8, 8, 8);
  }
}

export class Yard {
  readonly children: Child[] = [new Child(this, 'tomato', 130), new Child(this, 'gold', 350)];
  readonly snowballs: Snowball[] = [];

  update(pads: readonly Pad[]): void {
    for (const [player, child] of this.children.entries()) child.update(pads[player]);
    for (const snowball of this.snowballs) snowball.update();
    if (this.snowballs.length > MOST_SNOWBALLS) this.snowballs.shift();
  }

  draw(pen: CanvasRenderingContext2D): void {
    pen.font = '16px sans-serif';
    pen.fillStyle = 'midnightblue';
    pen.fillRect(0, 0, WIDTH, GROUND);
    for (const thing of [...this.children, ...this.snowballs]) thing.draw(pen);
  }
}
