export const held: boolean[] = [false, false];
