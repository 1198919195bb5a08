/** Infers which slots contain identifiers, contact details or personal names. */
import type { SlotName } from '@slotflow/core';

import { findIdentifiers } from './formats.js';

const PERSON =
  'customer|cust|client|user|guest|patient|passenger|traveller|traveler|contact|caller|recipient|receiver|sender|payee|holder|owner|member|employee|student|attendee|driver|person';
const RECORD =
  'order|account|acct|card|booking|reservation|confirmation|tracking|invoice|policy|serial|case|claim|licen[cs]e|membership|customer|member|tax|security';

/** Matches the name of a sensitive slot, given as lowercase, space-separated words. */
const SENSITIVE_SLOT = new RegExp(
  [
    `\\b(?:first|last|full|sur|given|family|middle|maiden|nick|fore|vor|nach|${PERSON}) ?(?:account )?name$`,
    `^(?:${PERSON}|nombre|apellido|nom|prénom|nome|cognome|kunde)$`,
    `\\b(?:${RECORD}) ?(?:number|num|no|nr|code|id)$`,
    '\\b(?:e ?mail|phone|telephone|tel|mobile|fax|iban|ssn|passport|password|pin|dob|birth ?(?:day|date)?|address|street|post ?code|postal code|zip|zip ?code|id|uuid|ref|reference)(?: (?:number|no|address))?$',
  ].join('|'),
);
/** Matches domains in which the slot `name` refers to a venue or a product. */
const CATALOG_DOMAIN =
  /restaurant|hotel|\binn\b|cafe|\bpub\b|attraction|movie|film|theat(?:er|re)|cinema|event|song|music|album|book\b|product|item|shop|store|venue|place|hospital|police|compan|course|game|dish|pizza/;
/** Matches phrases that introduce or request a personal name. */
const NAME_CUE =
  /\b(?:my (?:\w+ )?name|your (?:\w+ )?name|under the name|call me|(?:mein|ihr|ihren|dein) name|ich hei(?:ß|ss)e|me llamo|(?:mi|su|tu) nombre|m['’]appelle|(?:mon|votre) nom|mi chiamo|(?:meu|seu) nome|mijn naam)|меня зовут|ваше имя|我叫|姓名|お名前|と申します|اسمي|اسمك/iu;

const MIN_IDENTIFIER_FRACTION = 0.3;
const MAX_WORDS_AFTER_CUE = 2;
const MIN_CUE_FRACTION = 0.3;
/**
 * The minimum `copiedFraction` for a slot to be inferred sensitive from its name. A slot whose
 * values are mostly absent from the text is categorical, such as a contact method.
 */
const MIN_COPIED_FRACTION = 0.5;
/**
 * The minimum `offeredFraction` at which a `name` slot is not personal: the system offers venues
 * and products by name, but never a customer.
 */
const MIN_OFFERED_FRACTION = 0.25;
const MIN_SERIAL_COUNT = 10;

export interface SlotEvidence extends SlotName {
  /** The slot's distinct values, other than yes, no and dontcare. */
  readonly values: readonly string[];
  /** The fraction of the slot's uses in which the value occurs verbatim in the text. Default 1. */
  readonly copiedFraction?: number;
  /** The fraction of the slot's uses in which the value directly follows a name cue. Default 0. */
  readonly cueFraction?: number;
  /** The fraction of the slot's uses in which the system mentioned the value first. Default 0. */
  readonly offeredFraction?: number;
}

/** Whether `text` ends with a personal-name cue followed by at most `MAX_WORDS_AFTER_CUE` words. */
export function endsWithNameCue(text: string): boolean {
  const ending = text.slice(-60);
  const match = NAME_CUE.exec(ending);
  const rest = match && ending.slice(match.index + match[0].length);
  return rest !== null && (rest.match(/\p{L}{2,}/gu)?.length ?? 0) <= MAX_WORDS_AFTER_CUE;
}

function splitIdentifier(name: string): string {
  return name.replace(/[\s_.-]+|(?<=\p{Ll})(?=\p{Lu})/gu, ' ').toLowerCase();
}

function hasSensitiveName({ domain, slot, offeredFraction = 0 }: SlotEvidence): boolean {
  const [domainWords, slotWords] = [splitIdentifier(domain), splitIdentifier(slot)];
  if ([slotWords, `${domainWords} ${slotWords}`].some((name) => SENSITIVE_SLOT.test(name)))
    return true;
  return (
    slotWords === 'name' &&
    !CATALOG_DOMAIN.test(domainWords) &&
    offeredFraction < MIN_OFFERED_FRACTION
  );
}

/**
 * Whether `values` are at least `MIN_SERIAL_COUNT` numbers of equal length (4 or more digits),
 * fewer than half of which are round amounts, years or times.
 */
function areSerialNumbers(values: readonly string[]): boolean {
  return (
    values.length >= MIN_SERIAL_COUNT &&
    values.every((value) => /^\d{4,}$/.test(value) && value.length === values[0]!.length) &&
    values.filter((value) => /0$|^(?:19|20)\d\d$|^[0-2]\d[14]5$/.test(value)).length <
      values.length / 2
  );
}

export function isSensitiveSlot(evidence: SlotEvidence): boolean {
  const { values, copiedFraction = 1, cueFraction = 0 } = evidence;
  if (values.length === 0) return false;
  const identifierCount = values.filter((value) => findIdentifiers(value).length > 0).length;
  return (
    identifierCount >= MIN_IDENTIFIER_FRACTION * values.length ||
    areSerialNumbers(values) ||
    cueFraction >= MIN_CUE_FRACTION ||
    (copiedFraction >= MIN_COPIED_FRACTION && hasSensitiveName(evidence))
  );
}
