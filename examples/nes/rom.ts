// A cartridge for two: race to the coin, which jumps away and takes the colour of whoever reached it.
type Code = number[];

const word = (value: number): Code => [value & 0xff, value >> 8];
function withByte(opcode: number): (value: number) => Code {
  return (value) => [opcode, value];
}
function withAddress(opcode: number): (address: number) => Code {
  return (address) => [opcode, ...word(address)];
}

// The few instructions of the 6502 that the game needs.
const [ldaValue, adcValue, cmpValue, andValue] = [0xa9, 0x69, 0xc9, 0x29].map(withByte);
const [lda, sta, sbc, inc, dec, jmp] = [0xad, 0x8d, 0xed, 0xee, 0xce, 0x4c].map(withAddress);
const [lsr, sec, clc, rti] = [0x4a, 0x38, 0x18, 0x40];
const ifCarry = (code: Code): Code => [0x90, code.length, ...code];
const unlessCarry = (code: Code): Code => [0xb0, code.length, ...code];
const untilNegative = (code: Code): Code => [...code, 0x10, 256 - code.length - 2];
const write = (address: number, ...values: Code): Code => values.flatMap((v) => [...ldaValue(v), ...sta(address)]);

const [PPU_CONTROL, PPU_MASK, PPU_STATUS, PPU_ADDRESS, PPU_DATA] = [0x2000, 0x2001, 0x2002, 0x2006, 0x2007];
const [SPRITE_DMA, PADS, SPRITES, PROGRAM] = [0x4014, 0x4016, 0x0200, 0xc000];

/** A sprite is four bytes: y, tile, palette and x. They are all the state that the game has. */
const [ONE, TWO, COIN] = [0, 4, 8].map((offset) => SPRITES + offset);
const [Y, PALETTE, X] = [0, 2, 3];
const sprite = (at: number, bytes: Code): Code => bytes.flatMap((byte, field) => write(at + field, byte));

const start: Code = [
  // The picture unit needs two frames to warm up.
  ...[1, 2].flatMap(() => untilNegative(lda(PPU_STATUS))),
  ...write(PPU_ADDRESS, 0x3f, 0x10),
  // Red, blue and yellow, on black.
  ...[0x16, 0x21, 0x28].flatMap((colour) => write(PPU_DATA, 0x0f, colour, colour, colour)),
  ...sprite(ONE, [116, 1, 0, 100]),
  ...sprite(TWO, [116, 1, 1, 180]),
  ...sprite(COIN, [60, 2, 2, 140]),
  ...write(PPU_MASK, 0x1e),
  ...write(PPU_CONTROL, 0x80),
];
const idle: Code = jmp(PROGRAM + start.length);

function play(runner: number, player: number): Code {
  const ifPressed = (code: Code): Code => [...lda(PADS + player), lsr, ...ifCarry(code)];
  const ifNear = (axis: number, code: Code): Code =>
    [lda(runner + axis), sec, sbc(COIN + axis), clc, adcValue(7), cmpValue(15), unlessCarry(code)].flat();
  const moveCoin = (axis: number, by: number): Code =>
    [lda(COIN + axis), clc, adcValue(by), andValue(0x7f), clc, adcValue(48), sta(COIN + axis)].flat();
  // A pad reports A, B, Select, Start, up, down, left and right, in that order.
  const buttons = [[], [], [], [], dec(runner + Y), inc(runner + Y), dec(runner + X), inc(runner + X)];
  const takeCoin = [...moveCoin(X, 83), ...moveCoin(Y, 57), ...write(COIN + PALETTE, player)];
  return [...buttons.flatMap(ifPressed), ...ifNear(X, ifNear(Y, takeCoin))];
}
const everyFrame: Code = [...write(SPRITE_DMA, SPRITES >> 8), ...write(PADS, 1, 0), ...[ONE, TWO].flatMap(play), rti];

const [HEADER_SIZE, PROGRAM_SIZE, TILES_SIZE, TILE_SIZE] = [16, 0x4000, 0x2000, 16];
const TILES: number = HEADER_SIZE + PROGRAM_SIZE;

/** An iNES file with one bank of program and one of tiles. */
export const rom: Uint8Array = new Uint8Array(TILES + TILES_SIZE);
rom.set([...new TextEncoder().encode('NES\x1a'), 1, 1]);
rom.set([...start, ...idle, ...everyFrame], HEADER_SIZE);
// The program ends with the addresses to run on each frame, and at power-on.
rom.set([...word(PROGRAM + start.length + idle.length), ...word(PROGRAM)], TILES - 6);
rom.set([0xff, 0xff, 0x99, 0xff, 0xff, 0xbd, 0xc3, 0xff], TILES + TILE_SIZE);
rom.set([0x3c, 0x7e, 0xe7, 0xe7, 0xe7, 0xe7, 0x7e, 0x3c], TILES + 2 * TILE_SIZE);
