import { transformSync } from 'esbuild';
import { transform } from '../../src/plugin/transform.js';

/** A runtime that only takes notes. Each module that is run gets its own. */
const RUNTIME = `
  export const variables = {}, used = [], events = [];
  export const trackModule = (id) => ({
    variable: (name, get, options) => (variables[name] = { name, get, ...options }),
    assigns: (name) => events.push('assigns ' + name),
    pause: (value) => (events.push('pause'), value),
    resume: (value) => (events.push('resume'), value),
    loaded: () => events.push('loaded ' + id),
  });
  export const borrow = (get, name) => ({ name: 'borrowed ' + name, get });
  export const onWindow = (name) => ({ name: 'window.' + name });
  export const use = (cell) => void used.push(cell);
  export const pow = (a, b) => (events.push('pow'), a ** b);
  export const Math = { __proto__: globalThis.Math, ours: true };
  export const Date = { ours: true }, performance = { ours: true }, setTimeout = { ours: true };`;

export const urlOf = (code) => `data:text/javascript;base64,${Buffer.from(code).toString('base64')}`;
let runs = 0;

export function load(code, id = 'game.js') {
  const loader = id.split('.').at(-1);
  return import(
    urlOf(loader === 'js' ? code : transformSync(code, { loader, jsxFactory: 'h', target: 'es2022' }).code)
  );
}

/** Transforms a module and runs it. `usedBy(call)` names the cells that a call marks. */
export async function runModule(source, id = 'game.js', isTracked = true) {
  const url = urlOf(`${RUNTIME} // ${runs++}`);
  const { code } = transform(source, id, isTracked);
  const runtime = await import(url);
  const exports = await load(code.replace('hitconfirm/plugin/runtime', url), id);
  const usedBy = (call) => {
    runtime.used.length = 0;
    call();
    return runtime.used.map(({ name }) => name).sort();
  };
  return { ...runtime, code, exports, usedBy };
}
