import { describeObject, groupKindOf, KubeObject } from '../../kube/object';
import { heldCsvOf } from '../../kube/olm';

const MOST_NAMED = 3;

const WARNINGS: readonly [applies: (object: KubeObject) => boolean, text: string][] = [
  [
    (object) => groupKindOf(object) === 'Secret',
    'Secrets land unencrypted in the Terraform state, in its plans and in the files written here. Protect them all',
  ],
  [
    (object) => heldCsvOf(object) !== undefined,
    'Terraform approves no InstallPlan, so approve by hand that of each Subscription held at a version',
  ],
  [
    (object) => groupKindOf(object) !== 'Secret' && hasDecomposedText(object),
    'Terraform composes Unicode text (NFC), which changes its bytes. Use base64 where the bytes matter',
  ],
];

/** What a user must know about handing these objects to Terraform. */
export function terraformWarnings(objects: readonly KubeObject[]): string[] {
  return WARNINGS.flatMap(([applies, text]) => {
    const concerned = objects.filter(applies);
    return concerned.length > 0 ? [`${text}: ${nameSome(concerned)}.`] : [];
  });
}

export function nameSome(objects: readonly KubeObject[]): string {
  const more = objects.length > MOST_NAMED ? ` and ${objects.length - MOST_NAMED} more` : '';
  return objects.slice(0, MOST_NAMED).map(describeObject).join(', ') + more;
}

function hasDecomposedText(object: KubeObject): boolean {
  // An escape such as \n must not compose with an accent after it.
  const text = JSON.stringify(object).replace(/\\(?:u\w{4}|.)/g, ' ');
  return text !== text.normalize('NFC');
}
