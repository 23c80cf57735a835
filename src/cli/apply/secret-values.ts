import { isPublicInSecret, isSecret } from '../../core/kube/secrets';
import { Json, JsonPath } from '../../core/util/json';

const HIDDEN = '(hidden)';
/** A shorter value is hidden only as a whole word, or it would blot out the message. */
const SHORTEST_WITHIN_WORDS = 6;
/** One that is shorter still is hidden only where it is quoted: a gap in "0 of 1 pods" would give it away. */
const SHORTEST_IN_PROSE = 3;
/** Go's own rendering of a value or of a whole object, in which a number or a map is spelt anew. */
const GO_DUMP = /(?:&value\.\w+\{|&?\{?map\[).*/g;
const BASE64 = /^(?:[\w+/]{4})*(?:[\w+/]{2}==|[\w+/]{3}=)?$/;

/** The values of the Secrets that a run has seen. The server, its webhooks and kubectl may quote any of them. */
export class SecretValues {
  private readonly values = new Set<string>();

  /** Notes each Secret in `value`, also one embedded in another object. */
  public collect(value: Json): void {
    if (typeof value !== 'object' || value === null) return;
    if (isSecret(value)) this.collectFields(value, []);
    else for (const key in value) this.collect(value[key]);
  }

  public hide(text: string): string {
    if (this.values.size === 0) return text;
    const undumped = text.replace(GO_DUMP, HIDDEN);
    const quoted = [...this.values].filter((value) => undumped.includes(value));
    if (quoted.length === 0) return undumped;
    quoted.sort((left, right) => right.length - left.length);
    return quoted.reduce((rest, value) => {
      if (value.length >= SHORTEST_WITHIN_WORDS) return rest.replaceAll(value, HIDDEN);
      const escaped = value.replace(/[^\w\s]/g, '\\$&');
      const start = value.length < SHORTEST_IN_PROSE ? `(?<=["'=:] ?)` : '(?<![A-Za-z0-9])';
      return rest.replace(new RegExp(`${start}${escaped}(?![A-Za-z0-9])`, 'g'), HIDDEN);
    }, undumped);
  }

  private collectFields(value: Json, path: JsonPath): void {
    if (value === null || value === undefined) return;
    if (typeof value === 'object') {
      for (const [key, field] of Object.entries(value)) this.collectFields(field, [...path, key]);
    } else if (path.includes('annotations')) {
      // Short ones, such as "true", are no copies of the data.
      if (String(value).length >= SHORTEST_WITHIN_WORDS * 2) this.values.add(String(value));
    } else if (!isPublicInSecret(path) || path.includes('data') || path.includes('stringData')) {
      for (const spelling of spellingsOf(String(value))) if (spelling !== '') this.values.add(spelling);
    }
  }
}

/** The server turns `stringData` into base64, a webhook decodes it, and either may quote it or one of its lines. */
function spellingsOf(value: string): string[] {
  const texts = BASE64.test(value) ? [value, Buffer.from(value, 'base64').toString()] : [value];
  return texts.flatMap((text) => {
    const quoted = JSON.stringify(text).slice(1, -1);
    const lines = text.split('\n').map((line) => line.trim());
    return [
      text.trim(),
      quoted,
      quoted.replace(/[<>&]/g, (char) => `\\u00${char.charCodeAt(0).toString(16)}`),
      Buffer.from(text).toString('base64'),
      ...lines.filter((line) => line.length >= SHORTEST_WITHIN_WORDS),
    ];
  });
}
