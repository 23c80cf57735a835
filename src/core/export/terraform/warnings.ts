import { hookEventsOf } from '../../kube/helm-hooks';
import { describeObject, groupKindOf, KubeObject } from '../../kube/object';
import { heldCsvOf } from '../../kube/olm';
import { Caution, lateParametersIn, warningsOf } from '../placed';
import { resourceName } from './modules';

/** What a user must know about handing the objects to Terraform. */
export function terraformWarnings(objects: readonly KubeObject[]): string[] {
  // Moving one to an earlier module would destroy it.
  const late = lateParametersIn(objects).map(
    (object) =>
      `an admission policy denies all that it matches until ${describeObject(object)} exists. On a first install, ` +
      `apply the last module with -target=kubernetes_manifest.${resourceName(object)} right after the definitions.`,
  );
  return [...warningsOf(CAUTIONS, objects), ...late];
}

const CAUTIONS: readonly Caution[] = [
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
  [
    (object) => hookEventsOf(object).length > 0,
    'Terraform takes Helm hooks as ordinary objects, so it neither orders, awaits, repeats nor deletes these',
  ],
];

function hasDecomposedText(object: KubeObject): boolean {
  // An escape such as \n must not compose with an accent after it.
  const text = JSON.stringify(object).replace(/\\(?:u\w{4}|.)/g, ' ');
  return text !== text.normalize('NFC');
}
