import { createHash } from 'node:crypto';
import { type BigIntStats, createReadStream } from 'node:fs';
import { opendir, realpath, stat } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { invalid } from '../../src/base/error.js';
import { reasonOf, type SignalingLogger } from '../net/telemetry.js';

export interface FolderOptions {
  folder: string;
  /** The server's own files, which are never served, whatever name leads to them. */
  privateFiles?: string[];
  /** The same for files of which only the contents are known. */
  privateContents?: (string | Uint8Array)[];
}

export interface PublicFile {
  root: string;
  /** From the root. */
  path: string;
  /** Of its contents, since some builds give every file one date. */
  hash: string;
  modifiedSeconds: number;
}

interface Contents {
  hash: string;
  isKey: boolean;
}

/** This also finds a key that was renewed after the server read it. */
const PRIVATE_KEY: RegExp = /^-----BEGIN [A-Z ]*PRIVATE KEY-----\r?$/m;
const MOST_REMEMBERED: number = 50_000;
const FAULTS: Record<string, string> = {
  ENOENT: 'it does not exist',
  ENOTDIR: 'it is not a folder',
  EACCES: 'permission denied',
};

/** Resolves to a function that finds the file at a path, unless it is missing, hidden, private or outside the folder. */
export async function openFolder(
  { folder, privateFiles = [], privateContents = [] }: FolderOptions,
  logger: SignalingLogger,
): Promise<(path: string) => Promise<PublicFile | undefined>> {
  try {
    await (await opendir(folder)).close();
  } catch (cause) {
    const reason = FAULTS[(cause as NodeJS.ErrnoException).code ?? ''] ?? reasonOf(cause);
    throw invalid(`Cannot serve ${JSON.stringify(folder)}: ${reason}`, { cause });
  }
  /** Hashes, real paths, which outlast an editor's save, and identities, which hard links share. */
  const secrets = new Set(privateContents.map((bytes) => createHash('sha256').update(bytes).digest('base64url')));
  for (const file of privateFiles) {
    // A key may come through a pipe, which has no real path.
    secrets.add(await realpath(file).catch((): string => file)).add(identityOf(await stat(file, { bigint: true })));
  }
  const known = new Map<string, { stamp: string; contents: Promise<Contents> }>();
  const reported = new Set<string>();

  function contentsOf(file: string, stats: BigIntStats): Promise<Contents> {
    // No program can set the time of the last change of status.
    const stamp = `${identityOf(stats)} ${stats.ctimeNs}`;
    const earlier = known.get(file);
    if (earlier?.stamp === stamp) return earlier.contents;
    if (known.size >= MOST_REMEMBERED) known.clear();
    const contents = readContents(file);
    known.set(file, { stamp, contents });
    contents.catch((): boolean => known.delete(file));
    return contents;
  }

  async function isPrivate(path: string): Promise<boolean> {
    const plain = path.replace(/\.(br|gz)$/i, '');
    if (plain !== path && (await isPrivate(plain).catch((): boolean => secrets.has(plain)))) return true;
    const [file, stats] = await Promise.all([realpath(path), stat(path, { bigint: true })]);
    if (!stats.isFile()) return false;
    const { hash, isKey } = await contentsOf(file, stats);
    return isKey || [file, identityOf(stats), hash].some((mark): boolean => secrets.has(mark));
  }

  async function find(path: string): Promise<PublicFile | undefined> {
    // Real paths are compared, since `send` would follow a symbolic link out of the folder.
    const root = join(await realpath(folder), sep);
    const file = await realpath(join(root, path));
    const inner = file.slice(root.length);
    const stats = await stat(file, { bigint: true });
    if (!file.startsWith(root) || !stats.isFile() || /(^|[/\\])\./.test(`${path}/${inner}`)) return undefined;
    if (await isPrivate(file)) {
      if (!reported.has(file)) logger.warn({ file }, 'Not served, because it is a key or part of the configuration');
      reported.add(file);
      return undefined;
    }
    const { hash } = await contentsOf(file, stats);
    return { root, path: inner, hash, modifiedSeconds: Number(stats.mtimeMs / 1000n) };
  }

  return (path) => find(path).catch((): undefined => undefined);
}

function identityOf({ dev, ino, size }: BigIntStats): string {
  // With the size, because a file that is deleted hands its number on to a new one.
  return `${dev}:${ino}:${size}`;
}

async function readContents(file: string): Promise<Contents> {
  const hash = createHash('sha256');
  let isKey: boolean | undefined;
  for await (const piece of createReadStream(file)) {
    isKey ??= PRIVATE_KEY.test(piece.toString('latin1'));
    hash.update(piece);
  }
  return { hash: hash.digest('base64url'), isKey: Boolean(isKey) };
}
