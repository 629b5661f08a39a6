/** Whether each end of a connection goes through TURN. */
export interface TurnUse {
  readonly here: boolean;
  /** Undefined if it cannot be seen from this end. */
  readonly there: boolean | undefined;
}

/** Reads the selected ICE candidate pair; undefined while none is selected. */
export function turnUse(report: RTCStatsReport): TurnUse | undefined {
  for (const stats of report.values()) {
    // Firefox marks the pair itself; the standard names it from the transport.
    const pair = stats.type === 'candidate-pair' && stats.selected ? stats : report.get(stats.selectedCandidatePairId);
    if (!pair) continue;
    const local = report.get(pair.localCandidateId);
    const remoteType = report.get(pair.remoteCandidateId)?.candidateType;
    return {
      here: local?.candidateType === 'relay' || Boolean(local?.relayProtocol),
      // A TURN address looks peer-reflexive if its first packet outran its candidate, and may stay so.
      there: remoteType === 'prflx' ? undefined : remoteType === 'relay',
    };
  }
  return undefined;
}
