import type { DestinationStream } from 'pino';

const MAX_UNREAD_BYTES: number = 1024 * 1024;

/** Where a server's log goes. Lines are dropped when their reader has gone or stalled, since players matter more. */
export function logDestination(): DestinationStream {
  for (const stream of [process.stdout, process.stderr]) stream.on('error', (): void => undefined);
  return {
    write(line: string): void {
      if (process.stderr.writableLength < MAX_UNREAD_BYTES) process.stderr.write(line);
    },
  };
}
