/**
 * The wording of generated cases. Training must never use these templates, or the checks would
 * measure memorization. `{slot}` is the slot's noun phrase, `{value}` a value, and `{old}` the value
 * that the slot had before.
 */
import type { Ontology } from '@slotflow/label';

export interface Templates {
  readonly question: readonly string[];
  readonly booleanQuestion: readonly string[];
  readonly answer: readonly string[];
  readonly boundary: readonly string[];
  /** Answers with a misspelling outside the value. */
  readonly misspeltAnswer?: readonly string[];
  /** The system utterance before a correction, retraction or restart. */
  readonly acknowledgement?: readonly string[];
  readonly stalling?: readonly string[];
  readonly offTopic?: readonly string[];
  readonly mention?: readonly string[];
  readonly negation?: readonly string[];
  readonly dontcare?: readonly string[];
  readonly correction?: readonly string[];
  readonly retraction?: readonly string[];
  readonly restart?: readonly string[];
}

export const NEUTRAL_TEMPLATES: Templates = {
  question: ['{slot}?'],
  booleanQuestion: ['{slot}?'],
  answer: ['{value}'],
  boundary: ['{value}!!', '{value} 🙏', '{value}...', '"{value}"', '👉 {value}', '{value} :-)'],
};

export const ENGLISH_TEMPLATES: Templates = {
  question: [
    'What should I put down for the {slot}?',
    'Could you tell me the {slot}?',
    'And the {slot}, please?',
    'What is the {slot}?',
  ],
  booleanQuestion: ['Is that a yes or a no for {slot}?', 'What about {slot}, yes or no?'],
  answer: [
    '{value}',
    'That would be {value}.',
    'Put down {value}, please.',
    'You can enter {value}.',
    'For the {slot}, use {value}.',
  ],
  boundary: [
    ...NEUTRAL_TEMPLATES.boundary,
    'erm, {value} then',
    'oh right, {value} cheers',
    'well... {value}, obviously',
    'okay so {value} thx 😊',
  ],
  misspeltAnswer: ['Taht would be {value}.', 'Put dwon {value}, plaese.', 'You cna entre {value}.'],
  acknowledgement: ['I have noted that.', 'Thanks, that is recorded.', 'All right, I have that.'],
  stalling: [
    'Bear with me while I find out.',
    'Good question, I will have to ask at home.',
    'Sorry, somebody is at the door.',
    'Still making up my mind here.',
    'Stay on the line, I am looking it up.',
    'Hmm, tricky.',
    'I had it written down somewhere...',
    'Can we come back to that?',
  ],
  offTopic: [
    'Am I chatting with software or with staff?',
    'My keyboard keeps sticking, how annoying.',
    'Do you enjoy this job?',
    'The cat just knocked over my lamp.',
    'Your logo looks rather nice.',
    'Oops, that was meant for another window.',
    'Is this conversation being recorded?',
    'Who invented the paperclip?',
  ],
  mention: [
    'My neighbour told you {value} once, but that was for her own request.',
    'Somebody on a forum wrote {value}, which has nothing to do with me.',
    'Your help page shows {value} as an example. I still have to work out mine.',
    'My cousin answered {value} for his, but I will tell you mine later.',
  ],
  negation: [
    'Well, it is certainly not {value}.',
    'Whatever you do, do not enter {value}.',
    'I can rule out {value}, at least.',
    'All I know is that {value} would be wrong.',
  ],
  dontcare: [
    'The {slot} makes no difference to me.',
    'I am happy with absolutely any {slot}.',
    'Honestly, one {slot} is as good as another to me.',
    'I am not fussy about the {slot}.',
  ],
  correction: [
    'I got the {slot} wrong, it should read {value}.',
    'Please swap {old} for {value} as the {slot}.',
    'The {slot} ought to be {value} rather than {old}.',
    'I typed {old} by accident. The correct {slot} is {value}.',
  ],
  retraction: [
    'Please erase the {slot} I gave you and leave it blank.',
    'Take {old} back out, the {slot} is still undecided.',
    'I withdraw my answer about the {slot}.',
    'Leave the {slot} empty for now, I spoke too soon.',
  ],
  restart: [
    'Wipe all of my answers, I want a clean slate.',
    'Throw away everything I have told you so far.',
    'This is all wrong. Delete the lot and take it from the top.',
    'Discard the whole request, we will begin afresh.',
  ],
};

/** Frequent English words that are rare in other languages. */
const ENGLISH_WORDS = new Set(
  `the you and what for would like please with that it need which your how anything else from
  thanks thank are where when there this can`.split(/\s+/),
);
/** Frequent words of other Latin-script languages that are rare in English. */
const NON_ENGLISH_WORDS = new Set(
  `ich der das und ein eine ist nicht bitte je vous le les une est pour el que una por para quiero
  che di il per vorrei um uma ik het een jeg jag och og det nie jest bir saya yang`.split(/\s+/),
);
const INSPECTED_WORD_COUNT = 60;
const MIN_MATCH_COUNT = 3;

/**
 * Whether the most frequent words of the train text are English. Returns false for mixed-language
 * text, such as an English system with German users.
 */
export function isEnglish({ words }: Ontology): boolean {
  const hasMatches = (predicate: (word: string) => boolean): boolean =>
    words.slice(0, INSPECTED_WORD_COUNT).filter(predicate).length >= MIN_MATCH_COUNT;
  return (
    hasMatches((word) => ENGLISH_WORDS.has(word)) &&
    !hasMatches((word) => NON_ENGLISH_WORDS.has(word) || /[^a-z]/.test(word))
  );
}

/** Substitutes `parameters` in one pass, so braces in a parameter's value are not expanded. */
export function fillTemplate(
  template: string,
  parameters: Readonly<Record<string, string | undefined>>,
): string {
  return template.replace(/\{(\w+)\}/g, (_, name: string) => parameters[name]!);
}
