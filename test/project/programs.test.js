import { expect, onTestFinished, test, vi } from 'vitest';
import { findProgram, hasProgram } from '../support/programs.js';

test('a setting names the program', () => {
  expect(findProgram('chromium', { CHROMIUM_BIN: process.execPath })).toBe(process.execPath);
});

test('a suite without its program is named, with how to install it, and fails in CI', () => {
  const write = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => write.mockRestore());
  expect(hasProgram('git', 'the suite', { PATH: '' })).toBe(false);
  expect(write).toHaveBeenCalledWith(expect.stringMatching(/SKIPPED "the suite".*apt-get install git/));
  expect(() => hasProgram('git', 'the suite', { PATH: '', CI: 'true' })).toThrow(/apt-get install git/);
});
