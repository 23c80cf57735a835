import { DNS_LABEL, DNS_SUBDOMAIN } from '../../../kube/names';
import {
  between,
  CIDR,
  format,
  ipFamilyOf,
  LETTER_LABEL,
  noLongerThan,
  oneOf,
  PATH_SEGMENT,
  PORT,
  PORT_NAME,
  PORT_OR_NAME,
  PREFIXED_PATH,
} from '../formats';
import { Place, TypeRules } from '../place';

const WILDCARD_HOST = format(
  (value) => DNS_SUBDOMAIN.accepts(value.replace(/^\*\./, '')),
  'Use a host name in lower case with no port, which may start with "*.".',
);
const RULE_HOST = format(
  (value) => WILDCARD_HOST.accepts(value) && !/^\d+(\.\d+){3}$/.test(value),
  `${WILDCARD_HOST.fix} An IP address will not do.`,
);
const PLAIN_PATH = format(
  (value) => value.startsWith('/') && !/\/\/|\/\.\.?(\/|$)|%2f/i.test(value),
  'Use a path that starts with "/", and has no "//", "/./", "/../" or "%2f".',
);
const CLASS_ANNOTATION = 'kubernetes.io/ingress.class';

function judgeReference(reference: Place): void {
  reference.given('apiGroup', DNS_SUBDOMAIN).must('kind', PATH_SEGMENT).must('name', PATH_SEGMENT);
}

function isStrictlyWithin(inner: string, outer: string): boolean {
  const net = require('node:net') as typeof import('node:net');
  const [[address, bits], [base, baseBits]] = [inner.split('/'), outer.split('/')];
  // Node cannot read an address with leading zeros, so that is left to the server.
  if (!net.isIP(address) || !net.isIP(base)) return true;
  const family = ipFamilyOf(base) === 4 ? 'ipv4' : 'ipv6';
  const range = new net.BlockList();
  range.addSubnet(base, Number(baseBits), family);
  return Number(bits) > Number(baseBits) && range.check(address, family);
}

export const NETWORKING: TypeRules = {
  'networking.Ingress'(ingress, { metadata, spec }) {
    ingress.need('spec');
    const annotated = metadata?.annotations?.[CLASS_ANNOTATION];
    if (annotated === undefined || (spec?.ingressClassName ?? annotated) === annotated) return;
    ingress
      .at('spec')
      .refuse('ingressClassName', `The annotation ${CLASS_ANNOTATION} names another class.`, 'Remove the annotation.');
  },
  'networking.IngressSpec'(spec, { rules }) {
    if (!rules?.length) spec.exactlyOne('rules', 'defaultBackend');
    spec.given('ingressClassName', DNS_SUBDOMAIN);
  },
  'networking.IngressRule': (rule) => rule.may('host', RULE_HOST),
  'networking.IngressTLS': (tls) => tls.given('hosts', WILDCARD_HOST).may('secretName', DNS_SUBDOMAIN),
  'networking.HTTPIngressRuleValue': (http) => http.need('paths'),
  'networking.HTTPIngressPath'(path, { pathType }) {
    path.need('pathType', 'backend');
    if (pathType === 'Exact' || pathType === 'Prefix') {
      path.must('path', PLAIN_PATH);
    } else {
      path.may(
        'path',
        format((value) => value.startsWith('/'), 'Use a path that starts with "/".'),
      );
    }
  },
  'networking.IngressBackend'(backend, { resource }) {
    backend.exactlyOne('service', 'resource');
    if (resource) judgeReference(backend.at('resource'));
  },
  'networking.IngressServiceBackend': (service) => service.must('name', LETTER_LABEL).need('port'),
  'networking.ServiceBackendPort': (port) =>
    port.exactlyOne('name', 'number').may('name', PORT_NAME).may('number', PORT),
  'networking.IngressClass': (ingressClass) =>
    ingressClass.at('spec').must('controller', noLongerThan(250, PREFIXED_PATH)),
  'networking.IngressClassParametersReference'(parameters, { scope }) {
    judgeReference(parameters.given('scope', oneOf('Cluster', 'Namespace')));
    if (scope === 'Namespace') parameters.must('namespace', DNS_LABEL);
    else parameters.absent('unless the scope is Namespace', 'namespace');
  },

  'networking.NetworkPolicySpec': (spec) => spec.atMost('policyTypes', 2),
  'networking.NetworkPolicyPort'(port, value) {
    port.given('port', PORT_OR_NAME);
    if (typeof value.port === 'number') port.given('endPort', between(value.port, 65535));
    else port.absent('unless port is a number', 'endPort');
  },
  'networking.NetworkPolicyPeer'(peer, { podSelector }) {
    if (podSelector) peer.atMostOne('podSelector', 'ipBlock');
    else peer.exactlyOne('podSelector', 'namespaceSelector', 'ipBlock');
  },
  'networking.IPBlock'(block, { cidr = '' }) {
    block.must('cidr', CIDR);
    if (!CIDR.accepts(cidr)) return;
    block.given(
      'except',
      format((value) => CIDR.accepts(value) && isStrictlyWithin(value, cidr), `Use a smaller range within ${cidr}.`),
    );
  },
  'networking.ServiceCIDR': (range) => range.at('spec').must('cidrs', CIDR).atMost('cidrs', 2),
};
