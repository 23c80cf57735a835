import { Edit, FieldChange, ImageMove, Plan, PlanEntry } from '../../core/diff/plan';
import { unicodeEscape } from '../../core/util/json';
import { counted, fitted, Item, withRepeatsMerged, withTopicsFolded } from './fold';

const LONGEST_VALUE = 160;
const CONTEXT_BEFORE_DIFFERENCE = 20;
const ROOM_FOR_OBJECTS = 45;
const ROOM_FOR_A_LIST = 16;
const MOST_BREAKS_OF_A_KIND = 8;
const MOST_NOTES_OF_A_TOPIC = 4;
const SCHEMA_DESCRIPTION = /\.openAPIV3Schema\b.*(?<!\.properties)\.description$/;

export interface Section {
  readonly title: string;
  readonly items: readonly Item[];
}

/** What happens to the cluster, the worst first. Empty sections are left out. */
export function effectSections(plan: Plan, showsAll: boolean): Section[] {
  const folded = (items: Item[], most: number): Item[] =>
    showsAll ? items : withTopicsFolded(withRepeatsMerged(items), most);
  const short = (items: Item[]): Item[] => (showsAll ? items : fitted(items, ROOM_FOR_A_LIST));
  const permissions = plan.permissions.map(({ subject, scope, grants }) => ({
    mark: '+',
    subject,
    message: scope,
    lines: grants,
  }));
  return [
    { title: 'Breaking', items: folded(plan.breaking.map(entryItem('!')), MOST_BREAKS_OF_A_KIND) },
    { title: 'Not compared', items: folded((plan.notCompared ?? []).map(entryItem('?')), Infinity) },
    {
      title: 'Edited on the cluster',
      items: folded(
        (plan.edits ?? []).map((edit) => editItem(edit, showsAll)),
        MOST_BREAKS_OF_A_KIND,
      ),
    },
    { title: 'Restarts', items: folded(plan.restarts.map(entryItem('~')), Infinity) },
    { title: 'Images', items: showsAll ? plan.images.map(imageItem) : shortImageItems(plan.images) },
    { title: 'New permissions', items: short(permissions) },
    { title: 'Notes', items: folded(plan.notes.map(entryItem('*')), MOST_NOTES_OF_A_TOPIC) },
  ].filter(({ items }) => items.length > 0);
}

function entryItem(mark: string): (entry: PlanEntry) => Item {
  return ({ id, waived, topic, subject, message, command }) => ({
    mark,
    subject,
    message: id ? `${message} [${waived ? 'waived: ' : ''}${id}]` : message,
    command,
    topic: id ?? topic,
  });
}

function editItem({ subject, path, manager, undone, value, hidden }: Edit, showsAll: boolean): Item {
  const shown =
    value === undefined ? undefined : excerpt(JSON.stringify(value), 0, showsAll ? Infinity : LONGEST_VALUE);
  const what = hidden ? `set ${path} (hidden)` : shown ? `set ${path} to ${shown}` : `changed ${path}`;
  const message = `${manager} ${what}. ${undone ? 'apply would undo it.' : 'apply would leave it.'}`;
  return { mark: '~', subject, message, topic: `${manager} ${undone}` };
}

/** Where many images move, the moves matter more than who uses them. */
function shortImageItems(images: readonly ImageMove[]): Item[] {
  const lines = images.reduce((sum, { subjects }) => sum + 1 + subjects.length, 0);
  if (lines <= ROOM_FOR_A_LIST) return images.map(imageItem);
  const items = images.map((move) => ({ ...imageItem(move), lines: [], topic: 'image' }));
  return withTopicsFolded(items, ROOM_FOR_A_LIST);
}

export function objectItems(plan: Plan, showsAll: boolean): Item[] {
  const items = [
    ...plan.added.map(({ subject }) => ({ mark: '+', subject })),
    ...plan.removed.map(({ subject }) => ({ mark: '-', subject })),
    ...plan.changed.map(({ subject, previousName, fields }) => ({
      mark: '~',
      subject: previousName ? `${subject} (was ${previousName})` : subject,
      ...(showsAll ? { lines: fields.flatMap((field) => fieldLines(field, Infinity)) } : shortFieldLines(fields)),
    })),
  ];
  // What matters in a CRD's change is among the breaks and notes.
  const isCrd = ({ mark, subject }: Item): boolean => mark === '~' && subject.startsWith('CustomResourceDefinition ');
  return showsAll ? items : fitted(items, ROOM_FOR_OBJECTS, isCrd);
}

/** A CRD's rewording, which is most of its change in a typical release, is only counted. */
function shortFieldLines(fields: readonly FieldChange[]): Pick<Item, 'lines' | 'omitted'> {
  const substance = fields.filter(({ path }) => !SCHEMA_DESCRIPTION.test(path));
  return {
    lines: substance.flatMap((field) => fieldLines(shortened(field), LONGEST_VALUE)),
    omitted: substance.length < fields.length ? counted(fields.length - substance.length, 'description') : undefined,
  };
}

/** In a CRD's schema, the wording of a new field would crowd out its type. */
function shortened(field: FieldChange): FieldChange {
  if (!field.path.includes('.openAPIV3Schema')) return field;
  const [before, after] = [field.before, field.after].map((value) =>
    value === undefined ? value : JSON.parse(JSON.stringify(value, withoutDescription)),
  );
  return { ...field, path: field.path.replace('.openAPIV3Schema', '').replaceAll('.properties.', '.'), before, after };
}

function withoutDescription(key: string, value: unknown): unknown {
  return key === 'description' && typeof value === 'string' ? undefined : value;
}

/** Whether the two sides differ. A note alone is no difference. */
export function differs({ added, changed, removed, restarts, breaking, notes, edits = [] }: Plan): boolean {
  const lists = [added, changed, removed, restarts, breaking, edits];
  return lists.some((list) => list.length > 0) || notes.some(({ waived }) => waived);
}

export function summaryOf(plan: Plan): string {
  const { added, changed, removed, restarts, breaking, edits = [], notCompared = [] } = plan;
  const unknown = notCompared.length > 0 ? ` ${notCompared.length} not compared.` : '';
  if (!differs(plan)) return unknown ? `What could be read has not changed.${unknown}` : 'No changes.';
  return (
    `Plan: ${added.length} to add, ${changed.length} to change, ${removed.length} to remove. ` +
    `${restarts.length} to restart, ${breaking.length} breaking.` +
    `${edits.length > 0 ? ` ${counted(edits.length, 'edit')} on the cluster.` : ''}${unknown}`
  );
}

/** Names and messages come from input, and must not start a line or move the cursor. */
export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\u2028\u2029]/gu, unicodeEscape);
}

function imageItem({ from, to, subjects }: ImageMove): Item {
  const mark = from === undefined ? '+' : to === undefined ? '-' : '~';
  return { mark, subject: [from, to].filter(Boolean).join(' -> '), lines: subjects.map((subject) => `in ${subject}`) };
}

function fieldLines({ change, path, before, after, hidden }: FieldChange, longest: number): string[] {
  const mark = { added: '+', removed: '-', changed: '~' }[change];
  if (hidden) return [`${mark} ${path}: (hidden)`];
  if (change !== 'changed') {
    return [`${mark} ${path}: ${excerpt(JSON.stringify(change === 'added' ? after : before), 0, longest)}`];
  }
  const changedLines = typeof before === 'string' && typeof after === 'string' ? textLines(before, after, longest) : [];
  if (changedLines.length > 0) return [`~ ${path}:`, ...changedLines];
  const [from, to] = [before, after].map((value) => JSON.stringify(value));
  const start =
    Math.max(from.length, to.length) > longest ? Math.max(0, firstDifference(from, to) - CONTEXT_BEFORE_DIFFERENCE) : 0;
  return [`~ ${path}: ${excerpt(from, start, longest)} -> ${excerpt(to, start, longest)}`];
}

/** For a file in a ConfigMap and the like: the lines that only one side has. */
function textLines(before: string, after: string, longest: number): string[] {
  const [from, to] = [before, after].map((text) => new Set(text.split('\n')));
  if (from.size === 1 || to.size === 1) return [];
  const only = (mark: string, lines: Set<string>, others: Set<string>): string[] =>
    [...lines].filter((line) => !others.has(line)).map((line) => `${mark}     ${excerpt(line, 0, longest)}`);
  return [...only('-', from, to), ...only('+', to, from)];
}

function firstDifference(left: string, right: string): number {
  let index = 0;
  while (index < left.length && left[index] === right[index]) index++;
  return index;
}

function excerpt(text: string, start: number, longest: number): string {
  return `${start > 0 ? '…' : ''}${text.slice(start, start + longest)}${text.length > start + longest ? '…' : ''}`;
}
