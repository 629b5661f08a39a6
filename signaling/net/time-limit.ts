/** Rejects if the work takes longer, which does not stop it. */
export async function withTimeLimit<Result>(ms: number, work: () => Result | Promise<Result>): Promise<Result> {
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise<never>((_, reject): void => {
    timer = setTimeout((): void => reject(new Error(`It did not answer in ${ms} ms`)), ms);
  });
  try {
    return await Promise.race([work(), timeout]);
  } finally {
    clearTimeout(timer);
  }
}
