import { afterEach, expect, it, vi } from 'vitest';

afterEach(() => vi.unstubAllGlobals());

let loads = 0;

async function loadPage(sessionStorage) {
  vi.stubGlobal('document', {});
  vi.stubGlobal('sessionStorage', sessionStorage);
  return (await import(/* @vite-ignore */ `../../src/lobby/seeker.ts?load=${loads++}`)).seekerName;
}

it('keeps the name of a tab through a reload', async () => {
  const items = new Map();
  const storage = { getItem: (key) => items.get(key), setItem: (key, value) => items.set(key, value) };
  expect((await loadPage(storage))()).toBe((await loadPage(storage))());
});

it('keeps the name of a page that has no storage from one search to the next', async () => {
  const [one, other] = [await loadPage(undefined), await loadPage(undefined)];
  expect(one()).toBe(one());
  expect(one()).not.toBe(other());
});
