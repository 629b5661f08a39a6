import { expect, test, vi } from 'vitest';
import { runLoop } from '../../src/browser/run-loop.js';
import { useFakePage } from './fake-page.js';

const page = useFakePage();
const input = () => ({});

/** Records when it is called, and asks for an update every 10 ms. */
function recordingMatch() {
  const match = { closed: false, state: { x: 1 }, alpha: 0.5, updates: [], previousReads: 0, repeatAt: Infinity };
  match.update = vi.fn((now) => {
    match.updates.push(now);
    return 10;
  });
  match.poll = (now) => {
    if (now >= match.repeatAt) Object.assign(match, { repeatedAt: now, repeatAt: Infinity });
    return match.repeatAt - now;
  };
  return Object.defineProperty(match, 'previous', { get: () => ({ x: 0, reads: ++match.previousReads }) });
}

function display(frames, period = 16) {
  for (let i = 0; i < frames; i++) {
    vi.advanceTimersByTime(period);
    page.paint();
  }
}

test.each([7, 16, 33])('with frames %i ms apart it updates and renders once on each, and never between', (period) => {
  const match = recordingMatch();
  const render = vi.fn();
  runLoop(match, { input, render });
  display(40, period);
  expect(match.updates).toEqual(Array.from({ length: 40 }, (_, i) => (i + 1) * period));
  expect(match.update).toHaveBeenLastCalledWith(40 * period, input);
  expect(render).toHaveBeenCalledTimes(40);
});

test('renders once there is a state, and reads previous only if asked', () => {
  const match = Object.assign(recordingMatch(), { state: undefined });
  const render = vi.fn();
  runLoop(match, { input, render });
  display(3);
  match.state = { x: 1 };
  display(1);
  expect([render.mock.calls.length, match.previousReads]).toEqual([1, 0]);
  expect({ ...render.mock.lastCall[0] }).toEqual({ state: { x: 1 }, previous: { x: 0, reads: 1 }, alpha: 0.5 });
});

test('polls between frames when a repeat is due', () => {
  const match = Object.assign(recordingMatch(), { repeatAt: 20 });
  runLoop(match, { input });
  display(2);
  expect([match.repeatedAt, match.updates]).toEqual([20, [16, 32]]);
});

test('a hidden tab updates when the match asks, without rendering, until frames return', () => {
  const match = recordingMatch();
  const render = vi.fn();
  runLoop(match, { input, render });
  display(1);
  page.setHidden(true);
  vi.advanceTimersByTime(30);
  expect([match.updates, render.mock.calls.length]).toEqual([[16, 16, 26, 36, 46], 1]);
  page.setHidden(false);
  page.paint();
  match.updates = [];
  display(3);
  expect(match.updates).toEqual([62, 78, 94]);
});

test('the timer takes over when frames stop with no word', () => {
  const match = recordingMatch();
  runLoop(match, { input });
  display(1);
  vi.advanceTimersByTime(75);
  expect(match.updates).toEqual([16, 66, 76, 86]);
});

test('runs with no DOM, and survives a wait without end', () => {
  vi.unstubAllGlobals();
  const match = recordingMatch();
  match.update.mockReturnValueOnce(Infinity);
  runLoop(match, { input });
  vi.advanceTimersByTime(70);
  expect(match.updates).toEqual([50, 60, 70]);
});

test('errors from render and from listeners surface, and the loop goes on', () => {
  const match = recordingMatch();
  const fail = () => {
    throw new Error('oops');
  };
  runLoop(match, { input, render: vi.fn().mockImplementationOnce(fail) });
  expect(() => display(1)).toThrow('oops');
  match.update.mockImplementationOnce(fail);
  expect(() => display(1)).toThrow('oops');
  display(1);
  page.setHidden(true);
  match.update.mockImplementationOnce(fail);
  expect(() => vi.advanceTimersByTime(10)).toThrow('oops');
  vi.advanceTimersByTime(20);
  expect(match.updates).toEqual([16, 48, 48, 66, 76]);
});

test.each([
  ['stopped', false, (stop) => stop()],
  ['stopped by a listener', false, (stop, match) => match.update.mockImplementationOnce(stop)],
  ['closed', false, (_, match) => Object.assign(match, { closed: true })],
  ['closed while hidden', true, (_, match) => Object.assign(match, { closed: true })],
])('releases everything once %s', (_, hidden, end) => {
  const workers = new Set();
  class Worker {
    constructor() {
      workers.add(this);
    }
    postMessage = vi.fn();
    terminate = () => workers.delete(this);
  }
  vi.stubGlobal('Worker', Worker);
  const match = recordingMatch();
  const render = vi.fn();
  const stop = runLoop(match, { input, render });
  page.setHidden(hidden);
  expect(workers.size).toBe(1);
  match.updates = [];
  end(stop, match);
  display(2);
  page.setHidden(true);
  expect([workers.size, vi.getTimerCount(), page.pendingFrames, match.updates]).toEqual([0, 0, 0, []]);
  expect(render).not.toHaveBeenCalled();
});

test('names what is wrong with its arguments', () => {
  expect(() => runLoop(Promise.resolve(), { input })).toThrow(/await room.play/);
  expect(() => runLoop(recordingMatch(), { input: { punch: 'KeyJ' } })).toThrow(/an input such as keyboard/);
  expect(() => runLoop(recordingMatch(), { input, render: 'draw' })).toThrow(/render to be a function/);
  expect(() => runLoop(recordingMatch(), { input, draw() {} })).toThrow(/no option of runLoop "draw"/);
});
