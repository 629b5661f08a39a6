// What the global `hitconfirm` holds in dist/hitconfirm.full.min.js.
export * from 'hitconfirm/state';
export * from 'hitconfirm/testing';
export * from './script-tag.js';
