import { expect, it } from 'vitest';

import { fitTestOntology } from './dialogs.fixture.js';
import { createOntologyTagger } from './ontology-tagger.js';

const tagger = createOntologyTagger(
  await fitTestOntology({
    'inn.area': ['north', 'north', 'dontcare', 'bay', '北京'],
    'inn.title': ['North Star', 'star and moon inn', 'north', 'Café Zoë', 'elm'],
    'inn.price': ['günstig', 'cheap'],
    'inn.code': ['1200'],
    'inn.internet': ['yes', 'no'],
  }),
);

async function tagText(text) {
  const [mentions] = await tagger.tag([text]);
  return mentions.map(
    ({ start, end, type, value }) => `${text.slice(start, end)}=${type}:${value}`,
  );
}

it.each([
  ['the longest match', 'the NORTH  star!', ['NORTH  star=title:north star']],
  [
    'the longer of two that overlap, even if it starts later',
    'north star and moon inn',
    ['north=area:north', 'star and moon inn=title:star and moon inn'],
  ],
  ['a phrase with its most frequent type', 'north', ['north=area:north']],
  ['no inflected word that train lacks', 'günstiges, cheaper', []],
  ['no part of a word', 'bayou ebay uncheap', []],
  ['an entire new value with the format of a slot', '12000', ['12000=code:12000']],
  ['no answer', 'yes no dontcare', []],
  ['a yes-or-no slot by its name', 'internet, wifi', ['internet=bool:internet', 'wifi=bool:wifi']],
  ['decomposed text', '🍕 Cafe\u0301 Zoe\u0308', ['Cafe\u0301 Zoe\u0308=title:café zoë']],
  ['text without spaces', '我去北京吧', ['北京=area:北京']],
  ['nothing in an empty utterance', '', []],
])('tags %s', async (_, text, mentions) => {
  expect(await tagText(text)).toEqual(mentions);
});

it('tags each utterance alone', async () => {
  const texts = ['in the north', 'star and moon', 'inn by the bay'];
  const alone = await Promise.all(texts.map((text) => tagger.tag([text])));
  expect(await tagger.tag(texts)).toEqual(alone.flat());
});
