import { DNS_SUBDOMAIN, LABEL_KEY } from '../../../kube/names';
import { JsonObject } from '../../../util/json';
import { judgeExpression } from '../expressions';
import {
  between,
  FILLED,
  format,
  LETTER_LABEL,
  matching,
  noLongerThan,
  oneOf,
  orEmpty,
  PATH_SEGMENT,
  PORT,
} from '../formats';
import { Place, TypeRule, TypeRules } from '../place';
import { judgeWildcards } from './access';

const WEBHOOK_NAME = format(
  (value) => DNS_SUBDOMAIN.accepts(value) && value.split('.').length >= 3,
  'Use a domain name in lower case with at least three parts, such as "pods.example.com".',
);
const WEBHOOK_URL = matching(
  /^https:\/\/[^/?#@\s]+(\/[^?#]*)?\??#?$/i,
  'Use an https URL with no user, query or fragment.',
);
const SERVICE_PATH = format(
  (value) =>
    value === '/' ||
    (value.startsWith('/') && value.slice(1).replace(/\/$/, '').split('/').every(DNS_SUBDOMAIN.accepts)),
  'Use a path that starts with "/", whose segments hold lower-case letters, digits, "-" and ".".',
);
const REASON = oneOf('Forbidden', 'Invalid', 'RequestEntityTooLarge');
const ONE_LINE = format((value) => value.trim() !== '' && !value.trim().includes('\n'), 'Give one line of text.');
const RESERVED_WORDS =
  /^(true|false|null|in|as|break|const|continue|else|for|function|if|import|let|loop|package|namespace|return|var|void|while)$/;
const VARIABLE_NAME = format(
  (value) => /^[_a-zA-Z]\w*$/.test(value) && !RESERVED_WORDS.test(value),
  'Use a CEL identifier.',
);

/** What an expression can see. A policy's also sees its own variables, and its parameters if it has a kind for them. */
function variablesAt(place: Place): string[] {
  let spec = place;
  while (spec.parent?.parent) spec = spec.parent;
  const ofPolicy = place.inspection.kind.endsWith('Policy')
    ? ['variables', ...(spec.value.paramKind ? ['params'] : [])]
    : [];
  return ['object', 'oldObject', 'request', 'namespaceObject', 'authorizer', ...ofPolicy];
}

/** A wildcard may not stand beside what it covers. */
function judgeResources(rule: Place, resources: string[]): void {
  const covers = (wide: string, narrow: string): boolean => {
    const [[resource, part], [otherResource, otherPart]] = [wide.split('/'), narrow.split('/')];
    if (part === undefined || otherPart === undefined) return false;
    return (part === '*' && resource === otherResource) || (resource === '*' && part === otherPart);
  };
  // The server compares each entry with the earlier ones only, and "*" with the last one that has no subresource.
  const isCovered = resources.some((one, index) => resources.slice(0, index).some((earlier) => covers(earlier, one)));
  const lastPlain = resources.filter((one) => !one.includes('/')).at(-1);
  if (
    isCovered ||
    (resources.includes('*') && lastPlain !== '*') ||
    (resources.includes('*/*') && resources.length > 1)
  ) {
    rule.refuse('resources', 'A wildcard in it covers another of its items.', 'Remove the narrower item.');
  }
}

const judgeRule: TypeRule = (rule, { resources = [] }) => {
  rule.need('operations', 'apiGroups').must('apiVersions', FILLED).must('resources', FILLED);
  rule
    .given('scope', oneOf('Cluster', 'Namespaced', '*'))
    .given('resourceNames', PATH_SEGMENT)
    .unique('resourceNames');
  judgeWildcards(rule, 'operations', 'apiGroups', 'apiVersions');
  judgeResources(rule, resources);
};

const judgeWebhook: TypeRule = (webhook, { admissionReviewVersions = [] }) => {
  webhook.must('name', WEBHOOK_NAME).need('clientConfig').must('sideEffects', oneOf('None', 'NoneOnDryRun'));
  webhook.given('timeoutSeconds', between(1, 30)).given('reinvocationPolicy', oneOf('Never', 'IfNeeded'));
  webhook.given('failurePolicy', FILLED).given('matchPolicy', FILLED).atMost('matchConditions', 64);
  webhook.given('admissionReviewVersions', LETTER_LABEL).unique('admissionReviewVersions');
  if (!admissionReviewVersions.includes('v1') && !admissionReviewVersions.includes('v1beta1')) {
    webhook.refuse('admissionReviewVersions', 'It has no version that the server speaks.', 'Add v1.');
  }
};

function judgeApiService(service: Place, { metadata, spec: { group = '', version = '' } = {} }: JsonObject): void {
  if (metadata?.name && metadata.name !== `${version}.${group}`) {
    service.at('metadata').refuse('name', 'It must be the version and the group.', `Use "${version}.${group}".`);
  }
  const spec = service.at('spec').must('version', LETTER_LABEL);
  if (version !== 'v1' || group) spec.must('group', DNS_SUBDOMAIN);
  spec.must('groupPriorityMinimum', between(1, 20_000)).must('versionPriority', between(1, 1000));
  if (!spec.value.service) spec.forbid('without a service', 'caBundle', 'insecureSkipTLSVerify');
  else spec.atMostOne('caBundle', 'insecureSkipTLSVerify').at('service').need('namespace', 'name').given('port', PORT);
}

/** What extends the API server: webhooks, admission policies and aggregated APIs. */
export const ADMISSION: TypeRules = {
  'admissionregistration.ValidatingWebhook': judgeWebhook,
  'admissionregistration.MutatingWebhook': judgeWebhook,
  'admissionregistration.WebhookClientConfig': (config) =>
    config.exactlyOne('url', 'service').given('url', WEBHOOK_URL),
  'admissionregistration.ServiceReference'(service) {
    service.need('namespace', 'name').given('port', PORT).may('path', SERVICE_PATH);
  },
  'admissionregistration.RuleWithOperations': judgeRule,
  'admissionregistration.NamedRuleWithOperations': judgeRule,
  'admissionregistration.MatchCondition'(condition) {
    judgeExpression(condition.must('name', LABEL_KEY), 'expression', variablesAt(condition), 'bool');
  },

  'admissionregistration.ValidatingAdmissionPolicy': (policy) => policy.need('spec'),
  'admissionregistration.ValidatingAdmissionPolicySpec'(spec, { validations }) {
    spec.at('matchConstraints').need('resourceRules');
    if (!validations?.length) spec.exactlyOne('validations', 'auditAnnotations');
    spec.atMost('auditAnnotations', 20).unique('auditAnnotations', 'key').atMost('matchConditions', 64);
  },
  'admissionregistration.ParamKind'(kind, { apiVersion = '' }) {
    const [version, group, ...more] = apiVersion.split('/').reverse();
    const fits = more.length === 0 && LETTER_LABEL.accepts(version) && orEmpty(DNS_SUBDOMAIN).accepts(group ?? '');
    kind.must(
      'apiVersion',
      format(() => fits, 'Use a version, or a group and a version, such as "example.com/v1".'),
    );
    kind.must(
      'kind',
      format((value) => LETTER_LABEL.accepts(value.toLowerCase()), 'Use a kind, such as "ConfigMap".'),
    );
  },
  'admissionregistration.Validation'(validation, { messageExpression }) {
    const variables = variablesAt(validation);
    judgeExpression(validation.may('message', ONE_LINE).given('reason', REASON), 'expression', variables, 'bool');
    if (!messageExpression) return;
    judgeExpression(
      validation,
      'messageExpression',
      variables.filter((name) => name !== 'authorizer'),
      'string',
    );
  },
  'admissionregistration.Variable'(variable) {
    judgeExpression(variable.must('name', VARIABLE_NAME), 'expression', variablesAt(variable));
  },
  'admissionregistration.AuditAnnotation'(annotation) {
    const key = format(
      (value) => LABEL_KEY.accepts(`policy/${value}`),
      'Use at most 63 letters, digits, "-", "_" and ".".',
    );
    annotation.must('key', key).may('valueExpression', noLongerThan(5 * 1024));
    judgeExpression(annotation, 'valueExpression', variablesAt(annotation), 'string', 'null_type');
  },
  'admissionregistration.ValidatingAdmissionPolicyBinding': (binding) => binding.need('spec'),
  'admissionregistration.ValidatingAdmissionPolicyBindingSpec'(spec, { validationActions = [] }) {
    spec.must('policyName', DNS_SUBDOMAIN).need('validationActions');
    if (validationActions.includes('Deny') && validationActions.includes('Warn')) {
      spec.refuse('validationActions', 'It has both Deny and Warn.', 'Keep one of the two.');
    }
  },
  'admissionregistration.ParamRef'(reference) {
    reference.exactlyOne('name', 'selector').may('name', PATH_SEGMENT);
    reference.must('parameterNotFoundAction', oneOf('Allow', 'Deny'));
  },

  'apiregistration.APIService': judgeApiService,
};
