/**
 * The edition of the terms under which a game runs. A match's start record names it, so that a replay is played under
 * the terms that it was recorded with.
 */
export const EDITION: number = 2;
/**
 * That of a record which names none. The rules got the engine's own `Math`, clock and timers, holes in the arrays of a
 * first plain state were filled, and `objectState` saw less of a graph.
 */
export const FIRST_EDITION: number = 1;
