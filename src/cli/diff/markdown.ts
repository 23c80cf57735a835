import { Plan } from '../../core/diff/plan';
import { Item } from './fold';
import { effectSections, objectItems, oneLine, summaryOf } from './sections';

/** For a pull request: the summary and what breaks come first, and the objects are folded away. */
export function planAsMarkdown(plan: Plan, showsAll: boolean): string {
  const blocks = [`**${summaryOf(plan)}**`];
  for (const { title, items } of effectSections(plan, showsAll)) {
    blocks.push(`### ${title}`, items.flatMap(itemLines).join('\n'));
  }
  const objects = objectItems(plan, showsAll);
  if (objects.length > 0) {
    const lines = objects.flatMap(({ mark, subject, lines: fields = [] }) => [
      `${mark} ${subject}`,
      // The mark stays in the first column, where it gives the line its colour.
      ...fields.map((line) => `${line[0]}    ${line.slice(1)}`),
    ]);
    blocks.push(
      `<details><summary>Objects (${plan.added.length + plan.removed.length + plan.changed.length})</summary>`,
      fenced('diff', lines).join('\n'),
      '</details>',
    );
  }
  return blocks.join('\n\n');
}

function itemLines({ mark, subject, message, command, lines = [] }: Item): string[] {
  const state = message ? `: ${escaped(message)}` : ({ '+': ' (new)', '-': ' (no longer used)' }[mark] ?? '');
  return [
    `- ${code(subject)}${state}`,
    ...lines.map((line) => `  - ${escaped(line)}`),
    ...(command ? fenced('sh', [command]).map((line) => `  ${line}`) : []),
  ];
}

function escaped(text: string): string {
  return oneLine(text).replace(/[\\`*_[\]<>|~&#$]/g, '\\$&');
}

function code(text: string): string {
  const ticks = ticksAround(text, 1);
  return ticks.length > 1 ? `${ticks} ${oneLine(text)} ${ticks}` : `\`${oneLine(text)}\``;
}

function fenced(language: string, lines: readonly string[]): string[] {
  const ticks = ticksAround(lines.join('\n'), 3);
  return [`${ticks}${language}`, ...lines.map(oneLine), ticks];
}

function ticksAround(text: string, fewest: number): string {
  return '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length + 1), fewest));
}
