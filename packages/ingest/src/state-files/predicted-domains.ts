import {
  type Batch,
  createRowSource,
  type Prediction,
  predictionTable,
  readAllRows,
  type Source,
} from '@slotflow/core';

/** Removes the slots outside `domains`, which would count as errors against gold that was filtered. */
export function filterPredictedDomains(
  predictions: Source<Batch<Prediction>>,
  domains: readonly string[],
): Source<Batch<Prediction>> {
  const selectedDomains = new Set(domains.map((domain) => domain.toLowerCase()));
  const filterPrediction = ({ rounds, ...dialog }: Prediction): Prediction => ({
    ...dialog,
    rounds: rounds.map(({ state, ...acts }) => ({
      ...acts,
      state: state.filter(({ domain }) => selectedDomains.has(domain.toLowerCase())),
    })),
  });
  return createRowSource(predictionTable, async () =>
    (await readAllRows(predictionTable, predictions)).map(filterPrediction),
  );
}
