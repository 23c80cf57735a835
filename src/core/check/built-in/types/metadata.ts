import { DNS_LABEL, DNS_SUBDOMAIN, LABEL_KEY, LABEL_VALUE, NameFormat } from '../../../kube/names';
import { getOwn, JsonObject } from '../../../util/json';
import { format, IP, LETTER_LABEL, matching, noLongerThan, oneOf, PATH_SEGMENT } from '../formats';
import { Place, TypeRules } from '../place';

const FREELY_NAMED =
  'APIService CertificateSigningRequest ClusterRole ClusterRoleBinding ClusterTrustBundle Event PodDisruptionBudget ' +
  'Role RoleBinding StorageVersion';

/** Other kinds take a DNS subdomain. */
const NAMES: Readonly<Record<string, NameFormat>> = {
  ...Object.fromEntries(FREELY_NAMED.split(' ').map((kind) => [kind, PATH_SEGMENT])),
  // The names of its Jobs are 11 characters longer, and become label values.
  CronJob: noLongerThan(52, DNS_SUBDOMAIN),
  IPAddress: IP,
  Namespace: DNS_LABEL,
  Service: LETTER_LABEL,
  StatefulSet: DNS_LABEL,
};

const MOST_ANNOTATION_BYTES = 256 * 1024;
const STANDARD_FINALIZERS = ['kubernetes', 'orphan', 'foregroundDeletion'];
/** These groups and kinds only warn of a finalizer with no domain. */
const TAKES_ANY_FINALIZER = /^(admissionregistration|apiextensions|apiregistration|policy|events)\.|^Event$/;

export const FINALIZER = format(
  (value) => LABEL_KEY.accepts(value) && (value.includes('/') || STANDARD_FINALIZERS.includes(value)),
  'Use a name with a domain before it, such as "example.com/cleanup".',
);

const ANNOTATION_KEY = format((key) => LABEL_KEY.accepts(key.toLowerCase()), LABEL_KEY.fix);
const API_VERSION = matching(/^([^/]*\/)?[^/]+$/, 'Use a version, or a group and a version, such as "apps/v1".');
const SELECTOR_OPERATOR = oneOf('In', 'NotIn', 'Exists', 'DoesNotExist');

export function judgeLabels(place: Place, field: string): void {
  place.entries(field, LABEL_KEY, LABEL_VALUE);
}

/** A claim's template may have only labels and annotations. Those of objects and of pods have rules of their own. */
export function judgeTemplateMetadata(metadata: Place): void {
  const others = Object.keys(metadata.value).filter((field) => field !== 'labels' && field !== 'annotations');
  judgeLabels(metadata.forbid('in the template of a claim', ...others), 'labels');
  metadata.entries('annotations', ANNOTATION_KEY);
}

/** `In` and `NotIn` take values, and the operators that test for presence take none. */
export function judgeOperands(requirement: Place): void {
  const { operator } = requirement.value;
  if (operator === 'In' || operator === 'NotIn') requirement.need('values');
  if (operator === 'Exists' || operator === 'DoesNotExist') requirement.forbid(`with ${operator}`, 'values');
}

function judgeAnnotationSize(metadata: Place, annotations: Record<string, string>): void {
  let bytes = 0;
  for (const key in annotations) bytes += key.length + Buffer.byteLength(annotations[key]);
  if (bytes > MOST_ANNOTATION_BYTES) {
    metadata.refuse('annotations', `They hold ${bytes} bytes.`, `Keep them within ${MOST_ANNOTATION_BYTES}.`);
  }
}

function judgeIdentity(metadata: Place, { name, generateName }: JsonObject): void {
  const { kind } = metadata.inspection;
  // A review is a question to the server, and is never stored.
  if (kind.endsWith('Review')) return;
  const nameFormat = getOwn(NAMES, kind) ?? DNS_SUBDOMAIN;
  if (name || !generateName) metadata.must('name', nameFormat);
  if (generateName && nameFormat !== PATH_SEGMENT && !nameFormat.accepts(generateName.replace(/-$/, 'a'))) {
    metadata.refuse('generateName', 'No valid name starts with it.', nameFormat.fix);
  }
}

function judgeOwners(metadata: Place): void {
  const owners = metadata.each('ownerReferences');
  for (const owner of owners) owner.must('apiVersion', API_VERSION).need('kind', 'name', 'uid');
  const second = owners.filter(({ value }) => value.controller)[1];
  second?.refuse('controller', 'An object has only one controller.', 'Set it on one owner.');
}

export const METADATA: TypeRules = {
  ObjectMeta(metadata, value) {
    const owner = metadata.parent!;
    const isRoot = owner.parent === undefined;
    if (value.annotations && (isRoot || owner.type === 'PodTemplateSpec')) {
      judgeAnnotationSize(metadata, value.annotations);
    }
    if (!isRoot) return;
    judgeIdentity(metadata, value);
    if (value.ownerReferences) judgeOwners(metadata);
    if (value.managedFields) metadata.forbid('in an object that is applied', 'managedFields');
    if (!value.finalizers) return;
    metadata.given('finalizers', TAKES_ANY_FINALIZER.test(owner.type) ? LABEL_KEY : FINALIZER);
    if (value.finalizers.includes('orphan') && value.finalizers.includes('foregroundDeletion')) {
      metadata.refuse('finalizers', 'It has both orphan and foregroundDeletion.', 'Keep one of the two.');
    }
  },
  LabelSelector: (selector) => judgeLabels(selector, 'matchLabels'),
  LabelSelectorRequirement(requirement) {
    judgeOperands(requirement.must('key', LABEL_KEY).must('operator', SELECTOR_OPERATOR).given('values', LABEL_VALUE));
  },
  NodeSelector: (selector) => selector.need('nodeSelectorTerms'),
  NodeSelectorRequirement(requirement, { operator, values = [] }) {
    const isField = requirement.field === 'matchFields';
    if (isField) {
      requirement
        .must('key', oneOf('metadata.name'))
        .must('operator', oneOf('In', 'NotIn'))
        .given('values', DNS_SUBDOMAIN);
    } else {
      judgeOperands(requirement.must('key', LABEL_KEY).need('operator'));
      const isPreference = requirement.parent!.field === 'preference';
      if (requirement.minor >= 33 && !isPreference) requirement.given('values', LABEL_VALUE);
    }
    if ((isField || operator === 'Gt' || operator === 'Lt') && values.length !== 1) {
      requirement.refuse('values', `It has ${values.length} values.`, 'Give exactly one.');
    }
  },
};
