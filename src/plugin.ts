export { signaling } from '../signaling/vite.js';
export type { TrackModulesOptions } from './plugin/project.js';
export { trackModules, trackModulesInEsbuild, trackModulesInWebpack } from './plugin/track-modules.js';
