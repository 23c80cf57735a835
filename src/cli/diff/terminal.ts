import { Plan } from '../../upgrade/plan';
import { effectSections, Item, objectItems, oneLine, summaryOf } from './sections';

/** The objects come first, so that what breaks is the last thing on the screen. */
export function planAsText(plan: Plan, showsAll: boolean): string {
  const sections = [{ title: 'Objects', items: objectItems(plan, showsAll) }, ...effectSections(plan).reverse()];
  const blocks = sections
    .filter(({ items }) => items.length > 0)
    .map(({ title, items }) => [`${title}:`, ...items.flatMap(itemLines).map(oneLine)].join('\n'));
  return [...blocks, summaryOf(plan)].join('\n\n');
}

function itemLines({ mark, subject, message, command, lines = [] }: Item): string[] {
  const details = command ? [...lines, `$ ${command}`] : lines;
  return [`  ${mark} ${subject}${message ? `: ${message}` : ''}`, ...details.map((line) => `      ${line}`)];
}
