import { Event, EVENT_ID, parseEvents, SCALAR_STYLE, YAMLException } from 'js-yaml';
import { MAX_NESTING } from '../util/limits';

/** The indentation and dashes of a line, its key, and the first character of its value. */
const ENTRY = /^( *(?:- +)*)(?:[\w./-]+:(?: +|\s*$))?(.?)/;

/**
 * Indents every line that continues a quoted string, and parses the result. Generated CRDs can hold hundreds of such
 * lines, too many to find by parsing again for each. The lines are guessed, so this gives undefined unless the parser
 * confirms that each lies within quotes, where indentation has no meaning.
 */
export function parseWithQuotedLinesIndented(
  lines: readonly string[],
  padding: string,
): { text: string; events: Event[] } | undefined {
  const guessed = guessQuotedLines(lines);
  if (guessed.size === 0) return undefined;
  const offsets: number[] = [];
  let text = '';
  lines.forEach((line, index) => {
    if (index > 0) text += '\n';
    if (guessed.has(index)) offsets.push(text.length);
    text += guessed.has(index) ? padding + line : line;
  });
  try {
    const events = parseEvents(text, { maxDepth: MAX_NESTING });
    return areWithinQuotes(offsets, events) ? { text, events } : undefined;
  } catch (error) {
    if (error instanceof YAMLException) return undefined;
    throw error;
  }
}

function guessQuotedLines(lines: readonly string[]): Set<number> {
  const guessed = new Set<number>();
  let openQuote: string | undefined;
  // Lines that are indented beyond this continue a plain or block scalar.
  let scalarColumn = Infinity;
  lines.forEach((line, index) => {
    const indentation = line.search(/\S/);
    if (indentation < 0) return;
    if (openQuote) {
      guessed.add(index);
      if (closes(line, openQuote)) openQuote = undefined;
    } else if (indentation <= scalarColumn) {
      const [lead, margin, first] = ENTRY.exec(line)!;
      scalarColumn = first === '' || first === '#' ? Infinity : margin.length;
      if ((first === '"' || first === "'") && !closes(line.slice(lead.length), first)) openQuote = first;
    }
  });
  return guessed;
}

function closes(text: string, quote: string): boolean {
  return text.replace(quote === '"' ? /\\./g : /''/g, '').includes(quote);
}

function areWithinQuotes(offsets: readonly number[], events: readonly Event[]): boolean {
  let confirmed = 0;
  for (const event of events) {
    if (event.type !== EVENT_ID.SCALAR) continue;
    if (event.style !== SCALAR_STYLE.SINGLE_QUOTED && event.style !== SCALAR_STYLE.DOUBLE_QUOTED) continue;
    while (offsets[confirmed] >= event.valueStart && offsets[confirmed] <= event.valueEnd) confirmed++;
  }
  return confirmed === offsets.length;
}
