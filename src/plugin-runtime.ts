// What the code that hitconfirm/plugin writes imports. It is no public API.
export {
  borrow,
  clearInterval,
  clearTimeout,
  Date,
  Math,
  onWindow,
  performance,
  pow,
  setInterval,
  setTimeout,
  trackModule,
} from './state/modules/runtime.js';
export { use } from './state/modules/variables.js';
