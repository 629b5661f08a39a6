// What the global `hitconfirm` holds in dist/hitconfirm.min.js.
export * from 'hitconfirm';
export * from 'hitconfirm/online';
export * from 'hitconfirm/simple-peer';
