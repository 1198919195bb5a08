export interface PublicCorpus {
  /** `owner/name` on GitHub. */
  readonly repository: string;
  /** A commit hash, so that the files are immutable. */
  readonly revision: string;
  /** The repository directory that contains `files`; `""` or ending in `/`. */
  readonly directory: string;
  readonly files: readonly string[];
  readonly licence: string;
  readonly citation: string;
}

/** Returns `SPLIT/dialogues_NNN.json`, numbered from 1 to each split's count. */
function listShardFiles(counts: Record<string, number>): string[] {
  return Object.entries(counts).flatMap(([split, count]) =>
    Array.from(
      { length: count },
      (_, i) => `${split}/dialogues_${String(i + 1).padStart(3, '0')}.json`,
    ),
  );
}

const M2M = {
  repository: 'google-research-datasets/simulated-dialogue',
  revision: '9c5752ffa60d00c58efe52ce2ec6a29f2c2bb47b',
  files: ['train.json', 'dev.json', 'test.json'],
  licence: 'none stated',
  citation: 'Shah et al. 2018, Building a Conversational Agent Overnight with Dialogue Self-Play',
};

const MULTIWOZ = {
  repository: 'budzianowski/multiwoz',
  revision: 'fe0c8e65cfcd8462bd33c86e35f21addc84ca82b',
  licence: 'MIT',
};

export const PUBLIC_CORPORA: Readonly<Record<string, PublicCorpus>> = {
  'multiwoz-2.1': {
    ...MULTIWOZ,
    directory: 'data/',
    files: ['MultiWOZ_2.1.zip'],
    citation: 'Eric et al. 2020, MultiWOZ 2.1: A Consolidated Multi-Domain Dialogue Dataset',
  },
  'multiwoz-2.1-star': {
    repository: 'smartyfh/DST-STAR',
    revision: '0a1ec3ea7e479808ddf7c5859476c9918d648b67',
    directory: 'data/',
    files: ['mwz2.1.zip'],
    licence: 'MIT, as MultiWOZ',
    citation: 'Ye et al. 2021, Slot Self-Attentive Dialogue State Tracking',
  },
  'multiwoz-2.2': {
    ...MULTIWOZ,
    directory: 'data/MultiWOZ_2.2/',
    files: ['dialog_acts.json', ...listShardFiles({ train: 17, dev: 2, test: 2 })],
    citation:
      'Zang et al. 2020, MultiWOZ 2.2: A Dialogue Dataset with Additional Annotation Corrections and State Tracking Baselines',
  },
  'multiwoz-2.4': {
    repository: 'smartyfh/MultiWOZ2.4',
    revision: '3d8224b008e2ed6cba9f9af3ad6dbb8eeeee2519',
    directory: 'data/',
    files: ['MULTIWOZ2.4.zip'],
    licence: 'MIT',
    citation:
      'Ye et al. 2022, MultiWOZ 2.4: A Multi-Domain Task-Oriented Dialogue Dataset with Essential Annotation Corrections to Improve State Tracking Evaluation',
  },
  sgd: {
    repository: 'google-research-datasets/dstc8-schema-guided-dialogue',
    revision: '3ad8026d7f002743c083e838657885733aca70dc',
    directory: '',
    files: listShardFiles({ train: 127, dev: 20, test: 34 }),
    licence: 'CC BY-SA 4.0',
    citation:
      'Rastogi et al. 2020, Towards Scalable Multi-Domain Conversational Agents: The Schema-Guided Dialogue Dataset',
  },
  'sim-m': { ...M2M, directory: 'sim-M/' },
  'sim-r': { ...M2M, directory: 'sim-R/' },
  woz: {
    repository: 'nmrksic/neural-belief-tracker',
    revision: '4427514c0ece49cd0c87a52854b17bf613386610',
    directory: 'data/woz/',
    files: ['woz_train_en.json', 'woz_validate_en.json', 'woz_test_en.json'],
    licence: 'Apache-2.0',
    citation: 'Mrkšić et al. 2017, Neural Belief Tracker: Data-Driven Dialogue State Tracking',
  },
};
