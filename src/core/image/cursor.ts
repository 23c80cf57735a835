import { InputError } from '../util/errors';
import { formatPointer, Json, setOwn } from '../util/json';
import { thawPath } from '../util/shared';
import { applyEdits, Edit } from './edits';
import type { EmbeddedText } from './embedded';
import { Location } from './places';

export type Key = string | number;

/** Text that is being searched as data. */
interface Level {
  readonly text: EmbeddedText;
  readonly isJson: boolean;
  /** The length of the path that leads to the string. */
  readonly depth: number;
}

/** Where a search is, in a document and in the text that it holds. It names that place, and writes to it. */
export class Cursor {
  public readonly path: Key[] = [];
  public readonly levels: Level[] = [];
  private document: Json;

  public start(document: Json): void {
    this.document = document;
    this.path.length = this.levels.length = 0;
  }

  public write(holder: Json, key: Key, edits: readonly Edit[]): void {
    const level = this.levels.at(-1);
    if (!level) {
      // The last step of the path is a key of the holder, which other documents may share.
      const own = Object.isFrozen(holder) ? thawPath(this.document, this.path.slice(0, -1)) : holder;
      setOwn(own, String(key), applyEdits(String(holder[key] ?? ''), edits));
    } else if (!level.text.edit(holder, key, edits)) {
      const { pointer } = this.locate(holder, key);
      throw new InputError(`the text at ${pointer} has no field "${key}" to take "${edits[0].text}". Add ${key}: "".`);
    }
  }

  public locate(holder: Json, key: Key): Location {
    const { path, levels } = this;
    const outerPath = path.slice(0, levels[0]?.depth);
    let pointer = formatPointer(outerPath);
    for (const [index, { isJson, depth }] of levels.entries()) {
      if (!isJson) return { path: outerPath, pointer, textLine: levels[index].text.lineOf(holder, key) };
      pointer += `#${formatPointer(path.slice(depth, levels[index + 1]?.depth))}`;
    }
    return { path: outerPath, pointer };
  }
}
