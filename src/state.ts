export { type ObjectStateOptions, objectState } from './state/object-state.js';
