import { SourceMap, type SourceMapPayload } from 'node:module';
import type { Plugin } from 'rollup';
import { createEsbuildPlugin, createWebpackPlugin, type UnpluginOptions } from 'unplugin';
import { Project, type TrackModulesOptions } from './project.js';
import { type Transformed, transform } from './transform.js';
import { viteHooks } from './vite.js';

const NAME = 'hitconfirm:track-modules';

interface Bundler {
  warn(message: string): void;
  /** Only Rollup and Vite have it. */
  getCombinedSourcemap?(): object;
}

const transformIn = (project: Project) =>
  function (this: Bundler, code: string, id: string): Omit<Transformed, 'reports'> | undefined {
    const file = project.fileOf(id);
    const name = file && project.nameOf(file);
    const originalLine = (line: number, column: number): number => {
      const map = this.getCombinedSourcemap?.() as SourceMapPayload | undefined;
      const entry = map?.mappings ? new SourceMap(map).findEntry(line - 1, column) : {};
      return 'originalLine' in entry ? Number(entry.originalLine) + 1 : line;
    };
    const result = name ? transform(code, name, project.isTracked(id), originalLine) : undefined;
    for (const { line, message } of result?.reports ?? []) {
      this.warn(`${name}:${line}: ${message} If the rules do not depend on it, add // hitconfirm-skip`);
    }
    return result && { code: result.code, map: result.map };
  };

/** A plugin for Vite, vitest and Rollup that makes the variables of a game's modules part of its `objectState`. */
export function trackModules(options: TrackModulesOptions): { name: string } {
  const project = new Project(options);
  const plugin: Plugin = {
    name: NAME,
    buildStart(): void {
      if (!project.isOpen) project.open(process.cwd());
    },
    // Before TypeScript is compiled, which may turn private fields into WeakMaps.
    transform: { order: 'pre', handler: transformIn(project) },
    renderStart(): void {
      if (![...this.getModuleIds()].some((id) => project.isTracked(id)))
        this.warn(project.noMatch('module of this build'));
    },
  };
  return { ...viteHooks(project), ...plugin };
}

const forUnplugin = (project: Project): UnpluginOptions => ({
  name: NAME,
  enforce: 'pre',
  transformInclude: (id) => !!project.fileOf(id),
  transform: transformIn(project),
  esbuild: { config: ({ absWorkingDir }) => project.open(absWorkingDir ?? process.cwd()) },
  webpack: ({ context }) => project.open(context),
});

/** `trackModules` as a plugin for esbuild. */
export function trackModulesInEsbuild(options: TrackModulesOptions): { name: string; setup(build: object): void } {
  return createEsbuildPlugin(forUnplugin)(new Project(options));
}

/** `trackModules` as a plugin for webpack. */
export function trackModulesInWebpack(options: TrackModulesOptions): { apply(compiler: object): void } {
  return createWebpackPlugin(forUnplugin)(new Project(options));
}
