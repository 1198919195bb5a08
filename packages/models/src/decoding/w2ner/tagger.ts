/** Converts W2NER's grids to entities and mentions. */
import { normalizeValue } from '@slotflow/core';
import { createOntologyMatcher, type Mention, removeOverlaps, type Tagger } from '@slotflow/label';
import { feedsOf, groupByBudget } from '@slotflow/pack';
import type { InferenceSession, Tensor } from '@slotflow/tensor';

import type { TaggerSpec } from '../../w2ner/spec.js';
import { decodeGrid } from './grid.js';
import { createSentenceTensors } from './inputs.js';
import { createWindowReader } from './windows.js';

/** The maximum numbers of words and grid cells in a batch. */
const BATCH_LIMITS = { words: 1024, cells: 16_384 };

export interface Entity {
  readonly type: string;
  /**
   * The UTF-16 offsets of the entity's words. They need not be adjacent, and may belong to other
   * entities too.
   */
  readonly words: readonly Pick<Mention, 'start' | 'end'>[];
  /** The probability of `type` in the cell (last word, first word). */
  readonly confidence: number;
}

export interface W2ner extends Tagger {
  /** Returns all entities of each text, including nested and discontinuous entities. */
  entities(texts: readonly string[], signal?: AbortSignal): Promise<Entity[][]>;
}

/** `program` outputs each cell's most probable class, and the probability of that class. */
export function createTaggerFactory(
  spec: TaggerSpec,
  program: Record<'label' | 'confidence', Tensor>,
): (session: InferenceSession) => W2ner {
  const reader = createWindowReader(spec);
  const matchOntology = createOntologyMatcher(spec.ontology);

  async function findEntities(
    session: InferenceSession,
    texts: readonly string[],
    signal?: AbortSignal,
  ): Promise<Entity[][]> {
    const entitiesByText = new Map(texts.map((text) => [text, [] as Entity[]]));
    const windows = [...entitiesByText.keys()].flatMap((text) =>
      reader.splitWindows(text).map((window) => ({ text, ...window })),
    );
    const batches = groupByBudget(windows, [
      { limit: BATCH_LIMITS.words, getSize: ({ words }) => words.length },
      { limit: BATCH_LIMITS.cells, getSize: ({ words }) => words.length ** 2 },
    ]);
    for (const batch of batches) {
      const sentences = batch.map((window) => reader.encodeSentence(window.text, window));
      const { label, confidence } = await session.runAsync(
        program,
        feedsOf(createSentenceTensors(sentences, reader.tokenizer)),
      );
      let cellOffset = 0;
      for (const { text, words, from, to } of batch) {
        const side = words.length;
        for (const entity of decodeGrid(label.data.subarray(cellOffset) as Int32Array, side)) {
          const [head, tail] = [entity.words[0]!, entity.words.at(-1)!];
          if (words[head]!.start < from || words[head]!.start >= to) continue;
          entitiesByText.get(text)!.push({
            type: spec.ontology.types[entity.type]!,
            words: entity.words.map((index) => ({
              start: words[index]!.start,
              end: words[index]!.end,
            })),
            confidence: confidence.data[cellOffset + tail * side + head]!,
          });
        }
        cellOffset += side * side;
      }
      signal?.throwIfAborted();
    }
    return texts.map((text) => entitiesByText.get(text)!);
  }

  /**
   * Converts entities to contiguous, non-overlapping mentions. A span includes its entity's gaps,
   * and the more confident of two overlapping spans is retained.
   */
  function toMentions(text: string, entities: readonly Entity[]): Mention[] {
    const spans = entities
      .toSorted((a, b) => b.confidence - a.confidence)
      .map(({ words, type }) => ({ start: words[0]!.start, end: words.at(-1)!.end, type }));
    return removeOverlaps(spans).map((span) => {
      const spanText = text.slice(span.start, span.end);
      const ontologyMatch = matchOntology(spanText).find(
        ({ start, end }) => end - start === spanText.length,
      );
      return { ...span, value: ontologyMatch?.value ?? normalizeValue(spanText) };
    });
  }

  return (session) => ({
    entities: (texts, signal) => findEntities(session, texts, signal),
    tag: async (texts, signal) =>
      (await findEntities(session, texts, signal)).map((entities, i) =>
        toMentions(texts[i]!, entities),
      ),
  });
}
