// In metres, with y up and the origin on the centre spot. The bodies and the drawing both go by these.
export const HALF_WIDTH: number = 8;
export const HEIGHT: number = 8.2;
export const GOAL_DEPTH: number = 1.2;
export const GOAL_HEIGHT: number = 2.7;
/** In radians. The crossbars slope, so that the ball cannot come to rest on one. */
export const BAR_SLOPE: number = 0.25;
export const BAR_THICKNESS: number = 0.16;
export const BALL_RADIUS: number = 0.36;
export const STRIKER_RADIUS: number = 0.62;
export const MILL_HEIGHT: number = 5.2;
export const MILL_LENGTH: number = 2.8;
export const MILL_THICKNESS: number = 0.22;

/** -1 for team 0, whose goal is on the left, and 1 for team 1. */
export const sideOf = (team: number): number => 2 * team - 1;
