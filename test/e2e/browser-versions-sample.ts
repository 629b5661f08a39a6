export const tooNew = [
  AbortSignal.timeout(1),
  [1].findLast(Boolean),
  [1].toSorted(),
  new CompressionStream('gzip'),
  Promise.withResolvers(),
  URL.canParse(''),
];
export const oldEnough = [[1].at(-1), Object.hasOwn({}, 'a')];
