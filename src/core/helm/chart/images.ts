import { imageFinder } from '../../image/find';
import { ImageReference } from '../../image/reference';
import { ImageVendor } from '../../image/vendor';
import { KubeObject } from '../../kube/object';
import { isCrd } from '../../kube/scope';
import { valueAt } from '../../util/json';
import { goText, token } from './template';
import { ChartValues, valueName } from './values';

const TAG = String.raw`^(\w[\w.-]{0,127})?$`;
const DIGEST = String.raw`^([a-z0-9]+:[a-f0-9]{32,})?$`;
const REPOSITORY = String.raw`^([\w.:\[\]-]+/)*[\w.-]+$`;

/** Gives each image of a chart its values. One that stands in several places moves in all of them together. */
export class ChartImages {
  /** What each token stands for. */
  public readonly expressions = new Map<string, string>();
  private readonly tokens = new Map<string, string>();
  private readonly names = new Set<string>();
  private readonly find: ReturnType<typeof imageFinder>;

  constructor(
    private readonly values: ChartValues,
    private readonly chart: string,
    vendors: readonly ImageVendor[],
  ) {
    this.find = imageFinder({ vendors });
  }

  /** The operator's own image is `image`, and every other lies below `images`. */
  public declare(image: string, reference: ImageReference, isOperator = false): string {
    const known = this.tokens.get(image);
    if (known) return known;
    const base = isOperator ? ['image'] : ['images', valueName(reference.path.split('/').at(-1)!, this.names)];
    const { name, tag = '', digest = '' } = reference;
    const parts = [
      [
        'repository',
        name,
        REPOSITORY,
        `The repository of ${isOperator ? "the operator's image" : reference.path}, with its registry.`,
      ],
      ['tag', tag, TAG, 'Its tag.'],
      ['digest', digest, DIGEST, 'Its digest, which the cluster goes by where there is a tag too.'],
    ];
    for (const [part, initial, pattern, description] of parts) {
      this.values.declare({ path: [...base, part], description, initial, schema: { type: 'string', pattern } });
    }
    const [id, at] = [`image${this.tokens.size}`, base.join('.')];
    const operands = [`$.Values.${at}`, ...[at, tag, digest].map(goText)].join(' ');
    this.expressions.set(id, `(include ${goText(`${this.chart}.image`)} (list ${operands}))`);
    this.tokens.set(image, token(id));
    return token(id);
  }

  /** Puts a token in place of each image that the object spells whole. */
  public replaceIn(object: KubeObject): void {
    if (isCrd(object)) return;
    for (const { image, reference, path, isPrefix } of this.find(object)) {
      const [holder, key] = [valueAt(object, path.slice(0, -1)), path.at(-1)!];
      const whole = new RegExp(String.raw`(?<![\w./-])${image.replace(/[.[\]]/g, '\\$&')}(?![\w./:@-])`, 'g');
      if (isPrefix || typeof holder[key] !== 'string' || holder[key].search(whole) < 0) continue;
      holder[key] = holder[key].replace(whole, this.declare(image, reference));
    }
  }
}
