import { describe, expect, it } from 'vitest';
import { turnUse } from '../../src/transport/turn-use.js';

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

describe('turnUse', () => {
  it.each([{ transport: { selectedCandidatePairId: 'pair' } }, { pair: { selected: true } }])(
    'looks at both ends of the pair selected by %j',
    (selection) => {
      expect(turnUse(report(selection))).toEqual({ here: false, there: false });
      expect(turnUse(report({ ...selection, local: 'relay' }))).toEqual({ here: true, there: false });
      expect(turnUse(report({ ...selection, remote: 'relay' }))).toEqual({ here: false, there: true });
      expect(turnUse(report({ ...selection, remote: 'prflx' }))).toEqual({ here: false, there: undefined });
    },
  );

  it('does not know before a pair is selected', () => {
    expect(turnUse(report({}))).toBeUndefined();
  });
});
