import type { SlotName, State } from '@slotflow/core';

/** One lazily created record per slot. Nested Maps avoid building a string key per lookup. */
export class SlotMap<T> {
  private readonly domains = new Map<string, Map<string, T>>();

  constructor(private readonly create: (name: SlotName) => T) {}

  getOrCreate({ domain, slot }: SlotName): T {
    let slots = this.domains.get(domain);
    if (!slots) this.domains.set(domain, (slots = new Map()));
    let record = slots.get(slot);
    if (record === undefined) slots.set(slot, (record = this.create({ domain, slot })));
    return record;
  }

  values(): T[] {
    return [...this.domains.values()].flatMap((slots) => [...slots.values()]);
  }
}

/** Returns the distinct slots that are set in any of `rounds`. */
export function collectSlots(
  rounds: readonly { readonly state?: State | undefined }[],
): SlotName[] {
  const names = new SlotMap((name) => name);
  for (const { state } of rounds) state?.forEach((entry) => names.getOrCreate(entry));
  return names.values();
}
