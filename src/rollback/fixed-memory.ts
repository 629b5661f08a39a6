/** The key under which a game names the one memory that all its matches use, so that two of them can be kept apart. */
export const FIXED_MEMORY: unique symbol = /* @__PURE__ */ Symbol();
