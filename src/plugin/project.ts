import { existsSync, readFileSync, realpathSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import picomatch from 'picomatch';
import { globSync } from 'tinyglobby';
import { checkKeys, checkOption, invalid } from '../base/error.js';

/** Globs are relative to Vite's `root`, esbuild's `absWorkingDir`, webpack's `context` or Rollup's working folder. */
export interface TrackModulesOptions {
  /** The modules that hold the game's rules, as one glob or several, such as `'src/game/**'`. */
  include: string | string[];
  /** The modules among those to leave alone. */
  exclude?: string | string[];
}

const SCRIPT = /(?<!\.d)\.([cm]?[jt]s|[jt]sx)$/;
/** With one of these queries, Vite imports something else than the module itself. */
const NOT_THE_MODULE = /[?&](raw|url|worker|sharedworker|commonjs-[\w-]+)(&|$)/;

const between = (from: string, to: string): string => relative(from, to).replaceAll(sep, '/');

function globsOf(name: string, option: unknown, fewest: number): string[] {
  const globs = [option].flat();
  const isGlob = (glob: unknown): boolean => typeof glob === 'string' && /^[^!]/.test(glob);
  const rule = "a glob such as 'src/game/**', or a list of them, with no leading '!'";
  checkOption(`The ${name} of trackModules`, option, rule, globs.length >= fewest && globs.every(isGlob));
  return globs as string[];
}

function packageAround(path: string): string | undefined {
  const folder = dirname(path);
  if (folder === path) return undefined;
  return existsSync(join(folder, 'package.json')) ? folder : packageAround(folder);
}

/** Knows which of a project's files are tracked, and what each is called. */
export class Project {
  private readonly include: string[];
  private readonly exclude: string[];
  private root = '';
  private matches: (path: string) => boolean = () => false;

  constructor(options: TrackModulesOptions) {
    checkOption('The argument of trackModules', options, 'an object with include', options?.constructor === Object);
    checkKeys('option of trackModules', options, ['include', 'exclude']);
    this.include = globsOf('include', options.include, 1);
    this.exclude = globsOf('exclude', options.exclude ?? [], 0);
  }

  get isOpen(): boolean {
    return this.root !== '';
  }

  /** Looks on the disk, since a dev server has no end at which to find that nothing was tracked. */
  open(root: string): void {
    this.root = realpathSync(root);
    const fromRoot = (glob: string): string[] => {
      const path = between(root, resolve(root, glob));
      return path ? [path, `${path}/**`] : ['**'];
    };
    const [include, ignore] = [this.include.flatMap(fromRoot), this.exclude.flatMap(fromRoot)];
    this.matches = picomatch(include, { ignore, dot: true });
    const files = globSync(include, { cwd: this.root, ignore: ['**/node_modules/**'], dot: true, absolute: true });
    if (!files.some((file) => this.isTracked(file))) throw invalid(this.noMatch('file'));
  }

  noMatch(what: string): string {
    return `The include of trackModules, ${this.include.join(', ')}, matches no JavaScript or TypeScript ${what} in ${this.root}`;
  }

  /** The file behind a bundler's id, unless it is virtual, no script or a dependency. */
  fileOf(id: string): string | undefined {
    const [file] = id.split('?');
    const isOwn = isAbsolute(file) && !/\0|[\\/]node_modules[\\/]/.test(file);
    return isOwn && SCRIPT.test(file) && !NOT_THE_MODULE.test(id) && existsSync(file) ? file : undefined;
  }

  isTracked(id: string): boolean {
    const file = this.fileOf(id);
    return !!file && this.matches(between(this.root, file));
  }

  /** A name that every build and tool agrees on. A linked copy of hitconfirm itself has none. */
  nameOf(file: string): string | undefined {
    const folder = packageAround(file);
    const name = between(folder ?? this.root, file);
    if (!folder || !/^(src|dist|signaling|cli)\//.test(name)) return name;
    return /"name":\s*"hitconfirm"/.test(readFileSync(join(folder, 'package.json'), 'utf8')) ? undefined : name;
  }
}
