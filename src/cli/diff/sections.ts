import { FieldChange, ImageMove, Plan } from '../../core/diff/plan';
import { unicodeEscape } from '../../core/util/json';

const LONGEST_VALUE = 160;
const CONTEXT_BEFORE_DIFFERENCE = 20;
const MOST_FIELD_LINES = 20;
const SCHEMA_DESCRIPTION = /\.openAPIV3Schema\b.*(?<!\.properties)\.description$/;

/** A plan as text, before it takes the form of a terminal or of Markdown. */
export interface Section {
  readonly title: string;
  readonly items: readonly Item[];
}

export interface Item {
  readonly mark: string;
  readonly subject: string;
  readonly message?: string;
  readonly command?: string;
  readonly lines?: readonly string[];
}

/** What happens to the cluster, the worst first. Empty sections are left out. */
export function effectSections(plan: Plan): Section[] {
  return [
    { title: 'Breaking', items: plan.breaking.map((entry) => ({ mark: '!', ...entry })) },
    { title: 'Restarts', items: plan.restarts.map((entry) => ({ mark: '~', ...entry })) },
    { title: 'Images', items: plan.images.map(imageItem) },
    {
      title: 'New permissions',
      items: plan.permissions.map(({ subject, scope, grants }) => ({
        mark: '+',
        subject,
        message: scope,
        lines: grants,
      })),
    },
    { title: 'Notes', items: plan.notes.map((entry) => ({ mark: '*', ...entry })) },
  ].filter(({ items }) => items.length > 0);
}

export function objectItems(plan: Plan, showsAll: boolean): Item[] {
  return [
    ...plan.added.map(({ subject }) => ({ mark: '+', subject })),
    ...plan.removed.map(({ subject }) => ({ mark: '-', subject })),
    ...plan.changed.map(({ subject, previousName, fields }) => ({
      mark: '~',
      subject: previousName ? `${subject} (was ${previousName})` : subject,
      lines: showsAll ? fields.flatMap((field) => fieldLines(field, Infinity)) : shortFieldLines(fields),
    })),
  ];
}

/** A CRD's rewording, which is most of its change in a typical release, is only counted. */
function shortFieldLines(fields: readonly FieldChange[]): string[] {
  const substance = fields.filter(({ path }) => !SCHEMA_DESCRIPTION.test(path));
  const lines = substance.flatMap((field) => fieldLines(shortened(field), LONGEST_VALUE));
  const shown = lines.slice(0, MOST_FIELD_LINES);
  const rest = [
    [lines.length - shown.length, 'more line'],
    [fields.length - substance.length, 'description'],
  ].flatMap(([count, noun]) => (count ? [`${count} ${noun}${count === 1 ? '' : 's'}`] : []));
  return rest.length > 0 ? [...shown, `… ${rest.join(' and ')}, which --all shows`] : shown;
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

export function summaryOf(plan: Plan): string {
  if (Object.values(plan).every((list) => list.length === 0)) return 'No changes.';
  const { added, changed, removed, restarts, breaking } = plan;
  return (
    `Plan: ${added.length} to add, ${changed.length} to change, ${removed.length} to remove. ` +
    `${restarts.length} to restart, ${breaking.length} breaking.`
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
