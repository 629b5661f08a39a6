// The package's own types import files without an extension, which `"module": "NodeNext"` cannot follow.
declare module 'jsnes' {
  export const Controller: Record<`BUTTON_${'UP' | 'DOWN' | 'LEFT' | 'RIGHT'}`, number>;
  export class NES {
    constructor(options: { emulateSound: boolean; onFrame(pixels: Uint32Array): void });
    loadROM(rom: Uint8Array): void;
    frame(): void;
    buttonDown: (port: 1 | 2, button: number) => void;
    buttonUp: (port: 1 | 2, button: number) => void;
  }
}
