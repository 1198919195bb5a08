/** Computes the outputs of a stored model that the command line does not print. */
import { readDialogs } from '@slotflow/ingest';
import { labelDialogs } from '@slotflow/label';
import { loadTagger, TRACKERS } from '@slotflow/models';
import { feedsOf, packedTable } from '@slotflow/pack';
import { loadModel } from '@slotflow/track';

/** Returns the loss without dropout on each batch that the test split of `dataPath` packs into. */
export async function computeLosses(modelDirectory, dataPath) {
  let program;
  const { spec, tagger, session } = await loadModel(modelDirectory, {
    programs: (network) => [(program = { loss: network.loss(false) })],
  });
  try {
    const { ontology, packing } = spec;
    const dialogs = readDialogs(dataPath, { split: 'test' });
    const labelled = labelDialogs(dialogs, { ontology, ...spec.label, tagger });
    const batches = packedTable.rows(TRACKERS[spec.tracker].pack(labelled, { ontology, packing }));
    return await Array.fromAsync(
      batches,
      ({ tensors }) => session.run(program, feedsOf(tensors)).loss.data[0],
    );
  } finally {
    session.close();
  }
}

/** Returns the entities, with confidences, that the model's W2NER tagger finds in each text. */
export async function findEntities(modelDirectory, texts) {
  const tagger = await loadTagger(modelDirectory);
  return tagger.entities(texts).finally(tagger.close);
}
