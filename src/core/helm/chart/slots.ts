import { Labels } from '../../kube/object';
import { Json } from '../../util/json';
import { goText, Slot, spliced, TemplateWriter, when } from './template';

/** An item of a list that values may change. */
export interface Item {
  readonly value: Json;
  /** The condition without which it renders nothing. */
  readonly onlyIf?: string;
  lines(indent: number, writer: TemplateWriter): string;
}

export function plainItem(value: Json): Item {
  return { value, lines: (indent, writer) => writer.item(value, indent) };
}

/** A list of an object's own items, and then those of the expression `further`. An empty one is left out. */
export function extendedList(items: readonly Item[], further?: string): Slot {
  return new Slot((key, indent, writer) => {
    if (further && items.length === 0) return spliced(indent + 2, further, writer.heading(key, indent));
    const own = items.map((item) => item.lines(indent + 2, writer)).join('');
    const lines = writer.heading(key, indent) + own + (further ? spliced(indent + 2, further) : '');
    if (!further || items.some(({ onlyIf }) => onlyIf === undefined)) return lines;
    const conditions = items.map(({ onlyIf }) => `(${onlyIf})`);
    return when(indent, `or ${further} ${conditions.join(' ')}`, lines);
  });
}

/** A map of an object's own entries and those of the expression `further`. An empty one is left out. */
export function extendedMap(own: Labels | undefined, further: string, furtherWins: boolean): Slot {
  const entries = Object.entries(own ?? {}).filter(([, value]) => value !== undefined);
  const given = `(${further} | default dict)`;
  return new Slot((key, indent, writer) => {
    const heading = writer.heading(key, indent);
    if (entries.length === 0) return spliced(indent + 2, further, heading);
    const lines = entries.map(([name, value]) => {
      const condition = furtherWins ? `not (hasKey ${given} ${goText(name)})` : undefined;
      return when(indent + 2, condition, writer.field(name, value, indent + 2));
    });
    const rest = furtherWins ? further : `omit ${given} ${entries.map(([name]) => goText(name)).join(' ')}`;
    return heading + lines.join('') + spliced(indent + 2, rest);
  });
}
