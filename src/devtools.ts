export { type OverlayOptions, showOverlay } from './devtools/overlay.js';
