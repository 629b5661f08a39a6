const { sin } = Math;

export class Fighter {
  static punches: number = 0;
  #power: number = 1;

  punch(): number {
    this.#power = 1 + sin(this.#power + ++Fighter.punches) ** 2;
    return this.#power;
  }
}
