import { createHash, randomBytes } from 'node:crypto';

/** 128 random bits. */
export function randomToken(): string {
  return randomBytes(16).toString('base64url');
}

/** 22 safe characters that stand for any texts, so that what users write is never part of a store's key. */
export function digest(...parts: string[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest().toString('base64url', 0, 16);
}
