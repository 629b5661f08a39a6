// Just what simple-peer 9.11.1 asks of its dependencies when it only negotiates: hitconfirm uses the channels directly.
// It is CommonJS, as simple-peer is, so that the bundle needs no code to join the two kinds of module.

/** An event emitter that looks like a stream which has ended, so that simple-peer never tries to end it. */
class Duplex {
  _readableState = { ended: true };
  _writableState = { finished: true };
  #listeners = [];

  on(name, listener, once = false) {
    this.#listeners.push({ name, listener, once });
  }

  once(name, listener) {
    this.on(name, listener, true);
  }

  removeListener(name, listener) {
    this.#listeners = this.#listeners.filter((entry) => entry.name !== name || entry.listener !== listener);
  }

  emit(name, ...values) {
    for (const { listener, once } of this.#listeners.filter((entry) => entry.name === name)) {
      if (once) this.removeListener(name, listener);
      listener(...values);
    }
  }
}

module.exports = {
  // Only for the message handler, which is replaced.
  buffer: {},
  debug: () => () => {},
  'err-code': (error, code) => new Error(code, { cause: error }),
  // `wrtc` is always given.
  'get-browser-rtc': () => null,
  'queue-microtask': (task) => queueMicrotask(task),
  // Only for a name in the debug log, since the channel's name is always given.
  randombytes: () => '',
  'readable-stream': { Duplex },
};
