/** What becomes of one key of a table. Null stands for no text. */
export interface Change {
  table: string;
  key: string;
  /** The text as it was read. Without it, the change is made whatever the text is. */
  before?: string | null;
  after: string | null;
  /** Without it, the key never expires. */
  ttlMs?: number;
  /** The key's score in each index that it could be in, or null to be out of that one. An index is of one table. */
  scores?: Record<string, number | null>;
  /** No new key is made in a table that has this many. */
  most?: number;
}

export type Publication = [channel: string, message: unknown];
export type CommitResult = 'done' | 'conflict' | 'full';
export type Entry = [key: string, text: string, score: number];

/** The texts that the processes of one service share. It knows no rules: it compares and swaps. */
export interface Store {
  /** While it is false, every call rejects. */
  readonly available: boolean;
  read(table: string, key: string): Promise<string | null>;
  /** Makes every change and publishes the news on the bus, or does nothing. News comes in the order of the commits. */
  commit(changes: Change[], news?: Publication[]): Promise<CommitResult>;
  /** The first `limit` keys of an index whose scores are over `above` and at most `upTo`, lowest first. */
  range(table: string, index: string, above: number, upTo: number, limit: number): Promise<Entry[]>;
  count(table: string): Promise<number>;
  close(): void;
}
