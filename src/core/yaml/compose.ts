import {
  AliasEvent,
  Event,
  EVENT_ID,
  getScalarValue,
  MappingEvent,
  SCALAR_STYLE,
  ScalarEvent,
  SequenceEvent,
} from 'js-yaml';
import { InputError, show } from '../util/errors';
import { isRecord, Json, JsonObject, setOwn } from '../util/json';
import { MAX_ALIAS_CHARACTERS, MAX_ALIAS_VALUES, MAX_NESTING } from '../util/limits';
import { resolvePlainScalar } from './scalars';
import { Chunk, lineAt } from './split';
import { mayHoldSecret, TEMPLATE_FAULT } from './syntax';

/** What the documents of one file share. */
export interface FileContext {
  readonly file: string;
  readonly onRepeatedKey?: (message: string) => void;
  aliasValues: number;
  aliasCharacters: number;
}

/** Turns parser events into plain data, as kubectl would. Aliases become copies, so that no value is shared. */
export class Composer {
  private position = 0;
  private readonly anchors = new Map<string, Json>();

  constructor(
    private readonly events: readonly Event[],
    private readonly chunk: Chunk,
    private readonly context: FileContext,
  ) {}

  /** Each document, with the index of its first event. */
  public documents(): { value: Json; rootEvent: number }[] {
    const documents = [];
    for (; this.position < this.events.length; this.position++) {
      const rootEvent = ++this.position;
      this.anchors.clear();
      documents.push({ value: this.value(0), rootEvent });
    }
    return documents;
  }

  private value(depth: number, key?: string): Json {
    const event = this.events[this.position++] as ScalarEvent | MappingEvent | SequenceEvent | AliasEvent;
    if (event.type === EVENT_ID.ALIAS) return this.alias(event, depth);
    let value: Json;
    if (event.type === EVENT_ID.SCALAR) value = this.scalar(event, key);
    else value = event.type === EVENT_ID.MAPPING ? this.mapping(depth + 1) : this.sequence(depth + 1);
    if (event.anchorStart >= 0) this.anchors.set(this.chunk.text.slice(event.anchorStart, event.anchorEnd), value);
    return value;
  }

  private scalar(event: ScalarEvent, key: string | undefined): Json {
    const text = getScalarValue(this.chunk.text, event);
    if (event.tagStart >= 0) {
      const tag = this.chunk.text.slice(event.tagStart, event.tagEnd);
      if (tag === '!!binary') return Buffer.from(text, 'base64').toString();
      if (!/^!!(int|float|bool|null)$/.test(tag)) return text;
    } else if (event.style !== SCALAR_STYLE.PLAIN) {
      return text;
    }
    const value = resolvePlainScalar(text);
    if (typeof value === 'bigint') {
      // The server holds a schema's bounds as floats too, so nothing is lost.
      if (key === 'maximum' || key === 'minimum') return Number(value);
      this.fail(
        event,
        `${this.shown(`the integer ${text}`)} is too large to keep exact. Quote it, or use a smaller one.`,
      );
    }
    if (typeof value === 'number' && !Number.isFinite(value)) {
      this.fail(event, `${this.shown(text)} is not a number that Kubernetes can hold. Quote it.`);
    }
    return value;
  }

  private sequence(depth: number): Json[] {
    const items: Json[] = [];
    while (this.events[this.position].type !== EVENT_ID.POP) items.push(this.value(depth));
    this.position++;
    return items;
  }

  private mapping(depth: number): JsonObject {
    const record: JsonObject = {};
    let mergedKeys: Set<string> | undefined;
    for (let event = this.events[this.position]; event.type !== EVENT_ID.POP; event = this.events[this.position]) {
      const key = this.key(event, depth);
      if (key === '<<' && event.type === EVENT_ID.SCALAR && event.style === SCALAR_STYLE.PLAIN) {
        this.merge(event, record, depth, (mergedKeys ??= new Set()));
        continue;
      }
      if (Object.hasOwn(record, key) && !mergedKeys?.delete(key)) this.repeatedKey(event, key);
      setOwn(record, key, this.value(depth, key));
    }
    this.position++;
    return record;
  }

  private key(event: Event, depth: number): string {
    const key = this.value(depth);
    if (typeof key === 'string') return key;
    if (typeof key !== 'object') return String(key);
    if (this.chunk.text.startsWith('{{', offsetOf(event) - 1)) this.fail(event, TEMPLATE_FAULT);
    return this.fail(event, `${this.shown(`the key ${show(key)}`)} is not text. Quote it.`);
  }

  /** As in kubectl, a merge overrides the keys above it and yields to those below. */
  private merge(event: Event, record: JsonObject, depth: number, mergedKeys: Set<string>): void {
    for (const source of [this.value(depth)].flat().reverse()) {
      if (!isRecord(source)) {
        this.fail(event, `"<<" merges maps, and was given ${this.shown(show(source))}. Give it a map's alias.`);
      }
      for (const [key, value] of Object.entries(source)) {
        setOwn(record, key, value);
        mergedKeys.add(key);
      }
    }
  }

  private repeatedKey(event: Event, key: string): void {
    const fault = `the key ${show(key)} is repeated`;
    if (!this.context.onRepeatedKey) this.fail(event, `${fault}. Keep one of them.`);
    this.context.onRepeatedKey(`${this.placeOf(event)}: ${fault}; the last one wins.`);
  }

  private alias(event: AliasEvent, depth: number): Json {
    const name = this.chunk.text.slice(event.anchorStart, event.anchorEnd);
    if (!this.anchors.has(name)) {
      // The name is not shown, since it may be a password that lacks its quotes.
      this.fail(
        event,
        'a value that starts with * is an alias, and no finished anchor above defines it. Define it, or quote it.',
      );
    }
    return this.expand(event, this.anchors.get(name), depth);
  }

  private expand(event: AliasEvent, value: Json, depth: number): Json {
    const { context } = this;
    if (typeof value === 'string') context.aliasCharacters += value.length;
    if (++context.aliasValues > MAX_ALIAS_VALUES || context.aliasCharacters > MAX_ALIAS_CHARACTERS) {
      const limit = `${MAX_ALIAS_VALUES} values or ${MAX_ALIAS_CHARACTERS} characters`;
      this.fail(event, `aliases expand past the limit of ${limit}. Use fewer aliases.`);
    }
    if (typeof value !== 'object' || value === null) return value;
    if (depth >= MAX_NESTING) this.fail(event, `aliases nest past the limit of ${MAX_NESTING} levels. Flatten them.`);
    if (Array.isArray(value)) return value.map((item) => this.expand(event, item, depth + 1));
    const copy: JsonObject = {};
    for (const [key, field] of Object.entries(value)) {
      context.aliasCharacters += key.length;
      setOwn(copy, key, this.expand(event, field, depth + 1));
    }
    return copy;
  }

  private placeOf(event: Event): string {
    return `${this.context.file}:${lineAt(this.chunk, offsetOf(event))}`;
  }

  private shown(value: string): string {
    return mayHoldSecret(this.chunk.text) ? 'the value here' : value;
  }

  private fail(event: Event, fault: string): never {
    throw new InputError(`${this.placeOf(event)}: ${fault}`);
  }
}

export function offsetOf(event: Event): number {
  if (event.type === EVENT_ID.SCALAR) return event.valueStart;
  if (event.type === EVENT_ID.ALIAS) return event.anchorStart;
  return event.type === EVENT_ID.MAPPING || event.type === EVENT_ID.SEQUENCE ? event.start : 0;
}
