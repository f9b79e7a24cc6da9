/**
 * Measures every candidate once per round, rotating the order, so that a change in machine load
 * affects all equally. A candidate that throws is skipped afterwards, and its result is the error.
 */
export async function interleave<Candidate, Sample>(
  candidates: readonly Candidate[],
  rounds: number,
  measure: (candidate: Candidate) => Promise<Sample>,
): Promise<Map<Candidate, Sample[] | Error>> {
  const results = new Map<Candidate, Sample[] | Error>(
    candidates.map((candidate) => [candidate, []]),
  );
  for (let round = 0; round < rounds; round += 1) {
    const first = round % candidates.length;
    for (const candidate of [...candidates.slice(first), ...candidates.slice(0, first)]) {
      const samples = results.get(candidate);
      if (!Array.isArray(samples)) continue;
      try {
        samples.push(await measure(candidate));
      } catch (error) {
        results.set(candidate, error instanceof Error ? error : new Error(String(error)));
      }
    }
  }
  return results;
}
