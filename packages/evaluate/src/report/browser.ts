import type { ScoredRound, ScoredTurn, SlotComparison, WrongDialog } from '../evaluate.js';
import type { ErrorKind } from '../judge.js';
import type { Tag } from './input.js';
import type { splitAtTags } from './tags.js';

type TaggedTurn = ScoredTurn & { readonly tags?: readonly Tag[] };

/**
 * Runs in the page: switches between evaluations, and filters and renders incorrect dialogs. The
 * function's source is embedded in the page, so it must be self-contained. User text is inserted
 * only as text nodes.
 */
export function runPage(
  errorNames: Readonly<Record<ErrorKind, string>>,
  splitText: typeof splitAtTags,
): void {
  const PAGE_SIZE = 200;

  function createElement<Name extends keyof HTMLElementTagNameMap>(
    tag: Name,
    className: string,
    ...children: (Node | string)[]
  ): HTMLElementTagNameMap[Name] {
    const node = document.createElement(tag);
    if (className) node.className = className;
    node.append(...children);
    return node;
  }

  const getScoredRounds = ({ turns }: WrongDialog): ScoredRound[] =>
    turns.flatMap(({ round }) => round ?? []);
  const countWrongRounds = (dialog: WrongDialog): number =>
    getScoredRounds(dialog).filter(({ correct }) => !correct).length;

  function renderSlotRow({
    domain,
    slot,
    gold,
    predicted,
    error,
    inherited,
  }: SlotComparison): Node {
    const cells = [
      `${domain}.${slot}`,
      gold?.join(' | ') ?? '–',
      predicted?.join(' | ') ?? '–',
      error ? errorNames[error] + (inherited ? ', inherited' : '') : '',
    ];
    const classes = error ? `error ${error}${inherited ? ' inherited' : ''}` : '';
    return createElement('tr', classes, ...cells.map((cell) => createElement('td', '', cell)));
  }

  function renderTaggedText({ text, tags }: TaggedTurn): (Node | string)[] {
    return splitText(text, tags).map(([segment, type]) => {
      if (type === undefined) return segment;
      const mark = createElement('mark', '', segment);
      mark.dataset.type = type;
      return mark;
    });
  }

  /** `turns` are a user utterance and the system text before it. */
  function renderRound(turns: readonly ScoredTurn[], number: number, errorsOnly: boolean): Node {
    const { speaker, round } = turns.at(-1)!;
    const verdict = !round
      ? 'unlabelled'
      : round.missing
        ? 'no prediction'
        : round.correct
          ? 'right'
          : 'wrong';
    const title = speaker === 'user' ? `Round ${number}: ${verdict}` : 'After the last round';
    const utterances = turns
      .filter(({ text }) => text)
      .map((turn) => createElement('p', turn.speaker, ...renderTaggedText(turn)));
    for (const paragraph of utterances) paragraph.dir = 'auto';
    const view = createElement('div', round?.correct === false ? 'round wrong' : 'round');
    view.append(createElement('div', '', createElement('h4', '', title), ...utterances));
    const slots = round?.slots.filter(({ error }) => error || !errorsOnly) ?? [];
    if (slots.length === 0) return view;
    const headerCells = ['slot', 'gold', 'predicted', 'error'].map((name) =>
      createElement('th', '', name),
    );
    view.append(
      createElement(
        'table',
        '',
        createElement('tr', '', ...headerCells),
        ...slots.map(renderSlotRow),
      ),
    );
    return view;
  }

  function renderTranscript({ id, turns }: WrongDialog, errorsOnly: boolean): Node[] {
    const groups: ScoredTurn[][] = [];
    for (const [index, turn] of turns.entries()) {
      if (turns[index - 1]?.speaker === 'system') groups.at(-1)!.push(turn);
      else groups.push([turn]);
    }
    return [
      createElement('h3', '', id),
      ...groups.map((group, i) => renderRound(group, i + 1, errorsOnly)),
    ];
  }

  function renderListEntry(dialog: WrongDialog): HTMLButtonElement {
    const rounds = getScoredRounds(dialog);
    return createElement(
      'button',
      '',
      createElement('b', '', dialog.id),
      createElement('div', 'quiet', `${countWrongRounds(dialog)} of ${rounds.length} rounds wrong`),
      createElement(
        'div',
        'strip',
        ...rounds.map(({ correct }) => createElement('i', correct ? '' : 'wrong')),
      ),
    );
  }

  function startBrowser(root: Element): void {
    const queryElement = <ElementType extends Element>(selector: string): ElementType =>
      root.querySelector(selector)!;
    const getField = (name: string): HTMLInputElement => queryElement(`[name="${name}"]`);
    const dialogs = JSON.parse(queryElement('script').textContent) as WrongDialog[];
    const [list, transcript] = [queryElement('.dialogs'), queryElement('.transcript')];
    const searchTextCache = new Map<WrongDialog, string>();
    let currentDialog: WrongDialog | undefined;

    function getSearchText(dialog: WrongDialog): string {
      if (!searchTextCache.has(dialog)) {
        const slots = getScoredRounds(dialog).flatMap((round) => round.slots);
        const values = slots.flatMap(({ gold = [], predicted = [] }) => [...gold, ...predicted]);
        const parts = new Set([dialog.id, ...dialog.turns.map(({ text }) => text), ...values]);
        searchTextCache.set(dialog, [...parts].join('\n').toLowerCase());
      }
      return searchTextCache.get(dialog)!;
    }

    function showCurrentDialog(): void {
      const emptyMessage = createElement('p', 'quiet', 'No wrong dialog matches these filters.');
      transcript.replaceChildren(
        ...(currentDialog
          ? renderTranscript(currentDialog, getField('errorsOnly').checked)
          : [emptyMessage]),
      );
      transcript.scrollTop = 0;
    }

    function extendList(remainingDialogs: readonly WrongDialog[]): void {
      for (const dialog of remainingDialogs.slice(0, PAGE_SIZE)) {
        const entry = list.appendChild(renderListEntry(dialog));
        entry.ariaCurrent = String(dialog === currentDialog);
        entry.onclick = () => {
          for (const other of list.children) other.ariaCurrent = String(other === entry);
          currentDialog = dialog;
          showCurrentDialog();
        };
      }
      if (remainingDialogs.length <= PAGE_SIZE) return;
      const moreButton = list.appendChild(
        createElement('button', 'quiet', `Show more (${remainingDialogs.length - PAGE_SIZE} left)`),
      );
      moreButton.onclick = () => {
        moreButton.remove();
        extendList(remainingDialogs.slice(PAGE_SIZE));
      };
    }

    function applyFilters(): void {
      const query = getField('query').value.trim().toLowerCase();
      const kind = getField('kind').value;
      // The filter is `[domain]` or `[domain, slot]`; `[]` matches any slot.
      const [domain, slot] = JSON.parse(getField('slot').value) as string[];
      const matchesFilters = (entry: SlotComparison): boolean =>
        entry.error !== undefined &&
        entry.error === (kind || entry.error) &&
        entry.domain === (domain ?? entry.domain) &&
        entry.slot === (slot ?? entry.slot);
      const anyError = !kind && domain === undefined;
      const matches = dialogs.filter(
        (dialog) =>
          (anyError || getScoredRounds(dialog).some(({ slots }) => slots.some(matchesFilters))) &&
          (!query || getSearchText(dialog).includes(query)),
      );
      if (getField('order').value === 'worst')
        matches.sort((a, b) => countWrongRounds(b) - countWrongRounds(a));
      queryElement('output').textContent = `${matches.length} of ${dialogs.length} dialogs`;
      currentDialog = matches[0];
      list.replaceChildren();
      extendList(matches);
      showCurrentDialog();
    }

    queryElement('.filters').addEventListener('input', ({ target }) =>
      target === getField('errorsOnly') ? showCurrentDialog() : applyFilters(),
    );
    applyFilters();
  }

  const headlines = [...document.querySelectorAll<HTMLElement>('.headline')];
  const sections = [...document.querySelectorAll<HTMLElement>('.evaluation')];
  const initializedBrowsers = new Set<Element>();
  function showEvaluation(selectedIndex: number): void {
    headlines.forEach(
      (headline, index) => (headline.ariaPressed = String(index === selectedIndex)),
    );
    sections.forEach((section, index) => (section.hidden = index !== selectedIndex));
    const browser = sections[selectedIndex]?.querySelector('.browser');
    if (!browser || initializedBrowsers.has(browser)) return;
    initializedBrowsers.add(browser);
    startBrowser(browser);
  }
  headlines.forEach((headline, index) => (headline.onclick = () => showEvaluation(index)));
  showEvaluation(sections.findIndex(({ hidden }) => !hidden));
}
