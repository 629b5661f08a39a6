import { describe, expect, it } from 'vitest';
import { isRelayed } from '../../src/transport/relayed.js';

function report({ local = 'host', remote = 'host', pair, transport }) {
  const stats = [
    { id: 'unused', type: 'local-candidate', candidateType: 'relay' },
    { id: 'spare', type: 'candidate-pair', localCandidateId: 'unused', remoteCandidateId: 'remote' },
    { id: 'local', type: 'local-candidate', candidateType: local },
    { id: 'remote', type: 'remote-candidate', candidateType: remote },
    { id: 'pair', type: 'candidate-pair', localCandidateId: 'local', remoteCandidateId: 'remote', ...pair },
    { id: 'transport', type: 'transport', ...transport },
  ];
  return new Map(stats.map((entry) => [entry.id, entry]));
}

describe('isRelayed', () => {
  it.each([{ transport: { selectedCandidatePairId: 'pair' } }, { pair: { selected: true } }])(
    'looks at both ends of the pair selected by %j',
    (selection) => {
      expect(isRelayed(report(selection))).toBe(false);
      expect(isRelayed(report({ ...selection, local: 'relay' }))).toBe(true);
      expect(isRelayed(report({ ...selection, remote: 'relay' }))).toBe(true);
    },
  );

  it('does not know before a pair is selected', () => {
    expect(isRelayed(report({}))).toBeUndefined();
  });
});
