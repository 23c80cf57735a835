import { DNS_LABEL, DNS_SUBDOMAIN } from '../../../kube/names';
import { atLeast, between, matching, NOT_NEGATIVE, oneOf, PATH_SEGMENT, POSITIVE } from '../formats';
import { Place, TypeRule, TypeRules } from '../place';

const RBAC_GROUP = oneOf('rbac.authorization.k8s.io');
const FLOW_VERBS = oneOf(
  '*',
  'get',
  'list',
  'create',
  'update',
  'delete',
  'deletecollection',
  'patch',
  'watch',
  'proxy',
);

const isClusterWide = ({ inspection }: Place): boolean => inspection.kind.startsWith('Cluster');
const needsRole: TypeRule = (binding) => binding.need('roleRef');

/** `*` stands for everything, so nothing may stand beside it. */
export function judgeWildcards(place: Place, ...fields: string[]): void {
  for (const field of fields) {
    const items: string[] = place.value[field] ?? [];
    if (items.length > 1 && items.includes('*')) {
      place.refuse(field, 'It has other items beside "*".', 'Keep "*", or the others.');
    }
  }
}

/** Who may do what, and how much of the server's time they get. */
export const ACCESS: TypeRules = {
  'rbac.PolicyRule'(rule, { nonResourceURLs }) {
    rule.need('verbs');
    if (!nonResourceURLs?.length) {
      rule.need('apiGroups', 'resources');
    } else if (isClusterWide(rule)) {
      rule.forbid('together with nonResourceURLs', 'apiGroups', 'resources', 'resourceNames');
    } else {
      rule.forbid('in a Role', 'nonResourceURLs');
    }
  },
  'rbac.AggregationRule': (rule) => rule.need('clusterRoleSelectors'),
  'rbac.RoleBinding': needsRole,
  'rbac.ClusterRoleBinding': needsRole,
  'rbac.RoleRef'(role) {
    role.may('apiGroup', RBAC_GROUP).must('name', PATH_SEGMENT);
    role.must('kind', isClusterWide(role) ? oneOf('ClusterRole') : oneOf('Role', 'ClusterRole'));
  },
  'rbac.Subject'(subject, { kind }) {
    subject.must('kind', oneOf('ServiceAccount', 'User', 'Group'));
    if (kind !== 'ServiceAccount') {
      subject.need('name').may('apiGroup', RBAC_GROUP);
      return;
    }
    subject.must('name', DNS_SUBDOMAIN).forbid('for a ServiceAccount', 'apiGroup');
    if (isClusterWide(subject)) subject.need('namespace');
  },

  'certificates.CertificateSigningRequestSpec'(spec) {
    spec.need('request', 'usages').unique('usages').given('expirationSeconds', atLeast(600));
    spec.must(
      'signerName',
      matching(/^[^/]+\.[^/]+\/[^/]+$/, 'Use a domain and a path, such as "example.com/signer".'),
    );
  },

  'flowcontrol.FlowSchema': (schema) => schema.need('spec'),
  'flowcontrol.FlowSchemaSpec'(spec) {
    const isExempt = spec.parent!.value.metadata?.name === 'exempt';
    spec.may('matchingPrecedence', between(isExempt ? 1 : 2, 10_000));
    spec.at('priorityLevelConfiguration').must('name', DNS_SUBDOMAIN);
  },
  'flowcontrol.FlowDistinguisherMethod': (method) => method.must('type', oneOf('ByUser', 'ByNamespace')),
  'flowcontrol.PolicyRulesWithSubjects'(rule, { resourceRules }) {
    rule.need('subjects');
    if (!resourceRules?.length) rule.exactlyOne('resourceRules', 'nonResourceRules');
  },
  'flowcontrol.Subject'(subject, { kind }) {
    subject.must('kind', oneOf('ServiceAccount', 'User', 'Group')).atMostOne('serviceAccount', 'user', 'group');
    if (kind === 'User' || kind === 'Group') subject.at(kind.toLowerCase()).need('name');
    if (kind !== 'ServiceAccount') return;
    const account = subject.at('serviceAccount').must('namespace', DNS_LABEL);
    if (account.value.name !== '*') account.must('name', DNS_SUBDOMAIN);
  },
  'flowcontrol.ResourcePolicyRule'(rule, { clusterScope, namespaces }) {
    judgeWildcards(
      rule.must('verbs', FLOW_VERBS).need('apiGroups', 'resources'),
      'verbs',
      'apiGroups',
      'resources',
      'namespaces',
    );
    if (!clusterScope) rule.need('namespaces');
    if (!namespaces?.includes('*')) rule.given('namespaces', DNS_LABEL);
  },
  'flowcontrol.NonResourcePolicyRule'(rule) {
    const url = matching(
      /^(\*|\/|(\/[^/* ]+)*\/([^/* ]*|\*))$/,
      'Use "*", or a path that starts with "/" and may end in "/*".',
    );
    judgeWildcards(rule.must('verbs', FLOW_VERBS).must('nonResourceURLs', url), 'verbs', 'nonResourceURLs');
  },
  'flowcontrol.PriorityLevelConfiguration': (level) => level.need('spec'),
  'flowcontrol.PriorityLevelConfigurationSpec'(spec) {
    if (spec.parent!.value.metadata?.name === 'exempt') return;
    spec.must('type', oneOf('Limited')).need('limited').absent('with the type Limited', 'exempt');
  },
  'flowcontrol.LimitedPriorityLevelConfiguration'(limited) {
    limited.given('nominalConcurrencyShares', NOT_NEGATIVE).given('borrowingLimitPercent', NOT_NEGATIVE);
    limited.given('lendablePercent', between(0, 100)).need('limitResponse');
  },
  'flowcontrol.LimitResponse'(response, { type }) {
    response.must('type', oneOf('Queue', 'Reject'));
    if (type === 'Queue') response.need('queuing');
    else response.absent('unless the type is Queue', 'queuing');
  },
  'flowcontrol.QueuingConfiguration'(queuing, { queues, handSize }) {
    queuing.may('queues', between(1, 10_000_000)).may('handSize', POSITIVE).may('queueLengthLimit', POSITIVE);
    if ((handSize || 8) > (queues || 64) || Math.ceil(Math.log2(queues || 64) * (handSize || 8)) > 60) {
      queuing.refuse('handSize', 'It is too large for this many queues. By default it is 8, of 64.', 'Lower it.');
    }
  },
};
