/** Whether the selected ICE candidate pair uses TURN at either end; undefined while none is selected. */
export function isRelayed(report: RTCStatsReport): boolean | undefined {
  for (const stats of report.values()) {
    // Firefox marks the pair itself; the standard names it from the transport.
    const pair = stats.type === 'candidate-pair' && stats.selected ? stats : report.get(stats.selectedCandidatePairId);
    if (!pair) continue;
    const ends = [report.get(pair.localCandidateId), report.get(pair.remoteCandidateId)];
    return ends.some((end): boolean => end?.candidateType === 'relay' || Boolean(end?.relayProtocol));
  }
  return undefined;
}
