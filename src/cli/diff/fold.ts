import { groupBy } from '../../core/util/collections';

/** One entry of a plan as text, before it takes the form of a terminal or of Markdown. */
export interface Item {
  readonly mark: string;
  readonly subject: string;
  /** Those that `subject` sums up, where items were merged. */
  readonly subjects?: readonly string[];
  readonly message?: string;
  readonly command?: string;
  readonly lines?: readonly string[];
  /** What `lines` leave out already, as in `3 descriptions`. */
  readonly omitted?: string;
  /** Items that say the same of different fields share one. */
  readonly topic?: string;
}

const MOST_SUBJECTS_NAMED = 3;
const FEWEST_TO_MERGE = 3;
/** How many lines an item may have, as its section grows. */
const LINE_LIMITS = [20, 10, 5, 2];

export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? '' : 's'}`;
}

/** Items that differ in their subject alone become one. */
export function withRepeatsMerged(items: readonly Item[]): Item[] {
  return merged(items, ({ mark, subject, message, command, lines }) =>
    JSON.stringify([mark, message ?? (lines?.length ? '' : kindIn(subject)), command, lines]),
  );
}

/** Keeps the first few of each topic, from as many subjects as it can, and counts the rest. */
export function withTopicsFolded(items: readonly Item[], most: number): Item[] {
  return [...groupBy(items, (item) => item.topic ?? item).values()].flatMap((same) => {
    if (same.length <= most + 1) return same;
    const bySubject = [...groupBy(same, ({ subject }) => subject).values()];
    const ranked = bySubject.flatMap((list) => list.map((item, rank) => ({ item, rank })));
    const kept = new Set(
      ranked
        .sort((left, right) => left.rank - right.rank)
        .slice(0, most)
        .map(({ item }) => item),
    );
    const rest = same.filter((item) => !kept.has(item));
    const message = `… ${rest.length} more like these, which --all shows.`;
    return [...same.filter((item) => kept.has(item)), { mark: rest[0].mark, ...subjectsOf(rest), message }];
  });
}

/** Shortens the items' lines until all fit in about `room` lines. Those that are `minor` give way first. */
export function fitted(items: readonly Item[], room: number, isMinor: (item: Item) => boolean = () => false): Item[] {
  const fits = (list: readonly Item[]): boolean =>
    list.reduce((sum, { lines = [] }) => sum + 1 + lines.length, 0) <= room;
  const whole = items.map((item) => cut(item, LINE_LIMITS[0]));
  if (fits(whole)) return whole;
  const distinct = withRepeatsMerged(items);
  const [major, minor] = [distinct.filter((item) => !isMinor(item)), items.filter(isMinor)];
  const attempts = [
    ...LINE_LIMITS.map((limit) => distinct.map((item) => cut(item, isMinor(item) ? limit : LINE_LIMITS[0]))),
    ...LINE_LIMITS.map((limit) => [...major.map((item) => cut(item, limit)), ...namesOnly(minor)]),
  ];
  const fitting = attempts.find(fits);
  if (fitting) return fitting;
  const names = namesOnly(items);
  return withTopicsFolded(
    names.map((item) => ({ ...item, topic: 'any' })),
    room,
  );
}

function cut(item: Item, limit: number): Item {
  const { lines = [], omitted } = item;
  const rest = [
    ...(lines.length > limit ? [counted(lines.length - limit, 'more line')] : []),
    ...(omitted ? [omitted] : []),
  ];
  return rest.length > 0
    ? { ...item, lines: [...lines.slice(0, limit), `… ${rest.join(' and ')}, which --all shows`] }
    : item;
}

function namesOnly(items: readonly Item[]): Item[] {
  const bare = items.map(({ mark, subject, subjects, message, lines = [], omitted }) => ({
    mark,
    subject,
    subjects,
    message: lines.length > 0 || omitted ? `${message ? `${message}; ` : ''}--all shows the details` : message,
  }));
  return merged(bare, ({ mark, subject, message }) => JSON.stringify([mark, kindIn(subject), message]));
}

function merged(items: readonly Item[], keyOf: (item: Item) => string): Item[] {
  return [...groupBy(items, keyOf).values()].flatMap((same) =>
    same.length < FEWEST_TO_MERGE ? same : [{ ...same[0], ...subjectsOf(same) }],
  );
}

function kindIn(subject: string): string {
  return subject.split(' ')[0];
}

/** As in `Role a, b, c and 4 more`. */
function subjectsOf(items: readonly Item[]): Pick<Item, 'subject' | 'subjects'> {
  const subjects = [...new Set(items.flatMap((item) => item.subjects ?? item.subject))];
  const named = subjects
    .slice(0, MOST_SUBJECTS_NAMED)
    .map((subject, index) =>
      index > 0 && kindIn(subject) === kindIn(subjects[index - 1]) ? subject.slice(subject.indexOf(' ') + 1) : subject,
    );
  const more = subjects.length > named.length ? ` and ${subjects.length - named.length} more` : '';
  return { subject: named.join(', ') + more, subjects };
}
