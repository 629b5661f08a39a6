/** An error in words, for a log. Never empty, though Node's error for a name with several addresses has no message. */
export function causeOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error) || 'unknown';
  const inner = error instanceof AggregateError ? error.errors.map(causeOf).join('; ') : '';
  return error.message || inner || (error as NodeJS.ErrnoException).code || error.name;
}
