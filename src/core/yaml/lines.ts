import { Event, EVENT_ID, getScalarValue } from 'js-yaml';
import { JsonPath } from '../util/json';
import { offsetOf } from './compose';
import { Chunk } from './split';

/** The event that opens an entry of a map or list, and that of its value. In a list they are one. */
type Entry = readonly [start: number, value: number];

/** Finds the lines of values in a parsed document. It remembers its way, as a `List` is asked about every item. */
export class LineIndex {
  private readonly entriesByNode = new Map<number, Map<string, Entry>>();
  private lineStarts?: number[];

  constructor(
    public readonly chunk: Chunk,
    private readonly events: readonly Event[],
  ) {}

  /** The line of the value at `path`, or of the deepest ancestor that is spelt out in the text. */
  public lineOf(rootEvent: number, path: JsonPath): number {
    let node = rootEvent;
    let offset = offsetOf(this.events[node]);
    for (const step of path) {
      const entry = this.entriesOf(node).get(String(step));
      if (!entry) break;
      offset = Math.max(offset, offsetOf(this.events[entry[0]]));
      node = entry[1];
    }
    return this.lineAt(offset);
  }

  private entriesOf(node: number): Map<string, Entry> {
    const { events } = this;
    const known = this.entriesByNode.get(node);
    if (known) return known;
    const entries = new Map<string, Entry>();
    this.entriesByNode.set(node, entries);
    const isMapping = events[node].type === EVENT_ID.MAPPING;
    if (!isMapping && events[node].type !== EVENT_ID.SEQUENCE) return entries;
    for (let start = node + 1; events[start].type !== EVENT_ID.POP;) {
      const event = events[start];
      const value = isMapping ? this.after(start) : start;
      const name = isMapping
        ? event.type === EVENT_ID.SCALAR && getScalarValue(this.chunk.text, event)
        : String(entries.size);
      if (name !== false && !entries.has(name)) entries.set(name, [start, value]);
      start = this.after(value);
    }
    return entries;
  }

  private after(node: number): number {
    let at = node;
    let depth = 0;
    do {
      const { type } = this.events[at++];
      if (type === EVENT_ID.MAPPING || type === EVENT_ID.SEQUENCE) depth++;
      else if (type === EVENT_ID.POP) depth--;
    } while (depth > 0);
    return at;
  }

  private lineAt(offset: number): number {
    const starts = (this.lineStarts ??= lineStartsIn(this.chunk.text));
    let [low, high] = [0, starts.length - 1];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (starts[middle] <= offset) low = middle;
      else high = middle - 1;
    }
    return this.chunk.firstLine + low;
  }
}

function lineStartsIn(text: string): number[] {
  const starts = [0];
  for (let at = text.indexOf('\n'); at >= 0; at = text.indexOf('\n', at + 1)) starts.push(at + 1);
  return starts;
}
