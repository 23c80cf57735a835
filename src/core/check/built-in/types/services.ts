import { DNS_LABEL, DNS_SUBDOMAIN, LABEL_KEY } from '../../../kube/names';
import { JsonObject } from '../../../util/json';
import { between, CIDR, format, IP, ipFamilyOf, oneOf, orEmpty, PORT, PORT_OR_NAME } from '../formats';
import { Place, TypeRules } from '../place';
import { judgeLabels } from './metadata';

const HOST = format((value) => DNS_SUBDOMAIN.accepts(value.replace(/\.$/, '')), DNS_SUBDOMAIN.fix);
const PADDED_CIDR = format((value) => CIDR.accepts(value.trim()), CIDR.fix);
const SPECIAL_IP = /^(0\.0\.0\.0$|127\.|169\.254\.|224\.0\.0\.|::1?$|fe[89ab].:|ff.2:)/i;
const ROUTABLE_IP = format(
  (value) => IP.accepts(value) && !SPECIAL_IP.test(value),
  'Use an IP address that is not unspecified, loopback or link-local.',
);
const SOURCE_RANGES = 'service.beta.kubernetes.io/load-balancer-source-ranges';

/** With several ports, each needs a name. */
function judgePortNames(owner: Place): void {
  const ports = owner.each('ports');
  for (const port of ports) port.may('name', DNS_LABEL);
  const unnamed = ports.length > 1 ? ports.find(({ value }) => !value.name) : undefined;
  unnamed?.refuse('name', 'Where there are several ports, each needs a name.', 'Name them all.');
}

function judgeServicePorts(spec: Place, type: string): void {
  judgePortNames(spec.unique('ports', 'name'));
  const taken = new Set<string>();
  for (const port of spec.each('ports')) {
    if (type === 'ClusterIP') port.forbid('in a Service of the type ClusterIP', 'nodePort');
    for (const field of ['port', 'nodePort']) {
      const number = port.value[field];
      if (number && taken.size === taken.add(`${field} ${number} ${port.value.protocol || 'TCP'}`).size) {
        port.refuse(field, 'An earlier port has the same number and protocol.', 'Change or remove one.');
      }
    }
  }
}

function judgeAddresses(spec: Place, type: string, { clusterIP, clusterIPs = [], ipFamilies = [] }: JsonObject): void {
  if (type === 'ExternalName') {
    spec.forbid('in a Service of the type ExternalName', 'clusterIP', 'clusterIPs', 'ipFamilies', 'ipFamilyPolicy');
    return;
  }
  const address =
    type === 'ClusterIP' ? format((value) => value === 'None' || IP.accepts(value), 'Use an IP address, or None.') : IP;
  spec.may('clusterIP', address).given('clusterIPs', address).atMost('clusterIPs', 2);
  spec.given('ipFamilies', oneOf('IPv4', 'IPv6')).unique('ipFamilies');
  if (clusterIPs.length > 0 && clusterIPs[0] !== clusterIP) {
    spec.refuse('clusterIPs', 'It must start with clusterIP.', 'Set clusterIP to its first item.');
  }
  const family = clusterIP ? ipFamilyOf(clusterIP) : 0;
  if (family && ipFamilies.length > 0 && ipFamilies[0] !== `IPv${family}`) {
    spec.refuse(['ipFamilies', 0], 'The clusterIP is of the other family.', `Use IPv${family}.`);
  }
  if (spec.value.ipFamilyPolicy === 'SingleStack') spec.atMost('ipFamilies', 1).atMost('clusterIPs', 1);
}

export const SERVICES: TypeRules = {
  Service(service, { metadata, spec }) {
    service.need('spec');
    if (metadata?.annotations?.[SOURCE_RANGES] === undefined || spec?.loadBalancerSourceRanges?.length > 0) return;
    const annotations = service.at('metadata').at('annotations');
    if (spec?.type !== 'LoadBalancer') annotations.absent('unless the type is LoadBalancer', SOURCE_RANGES);
    annotations.may(
      SOURCE_RANGES,
      format((list) => !list.trim() || list.split(',').every(PADDED_CIDR.accepts), CIDR.fix),
    );
  },
  ServiceSpec(spec, value) {
    const type = value.type || 'ClusterIP';
    if (type === 'ExternalName') spec.must('externalName', HOST);
    else if (value.clusterIP !== 'None') spec.need('ports');
    judgeServicePorts(spec, type);
    judgeAddresses(spec, type, value);
    judgeLabels(spec, 'selector');
    spec
      .given('externalIPs', ROUTABLE_IP)
      .given('loadBalancerSourceRanges', PADDED_CIDR)
      .given('loadBalancerClass', LABEL_KEY);
    if (type !== 'LoadBalancer') {
      const when = 'unless the type is LoadBalancer';
      spec.forbid(when, 'loadBalancerSourceRanges').absent(when, 'loadBalancerClass', 'allocateLoadBalancerNodePorts');
    }
    if (type !== 'LoadBalancer' && type !== 'NodePort' && !(type === 'ClusterIP' && value.externalIPs?.length > 0)) {
      spec.forbid('in a Service that cannot be reached from outside', 'externalTrafficPolicy');
    }
    if (type !== 'LoadBalancer' || value.externalTrafficPolicy !== 'Local') {
      spec.forbid('unless the type is LoadBalancer and externalTrafficPolicy is Local', 'healthCheckNodePort');
    }
    spec.showsLater(() => spec.may('healthCheckNodePort', PORT));
    if (value.sessionAffinity === 'ClientIP') {
      spec.at('sessionAffinityConfig').at('clientIP').given('timeoutSeconds', between(1, 86_400));
    }
    if (value.trafficDistribution === undefined) return;
    const finer = spec.minor >= 34 ? ['PreferSameZone', 'PreferSameNode'] : [];
    spec.given('trafficDistribution', oneOf('PreferClose', ...finer));
  },
  ServicePort(port) {
    port.must('port', PORT).may('targetPort', PORT_OR_NAME).given('appProtocol', LABEL_KEY);
    port.showsLater(() => port.may('nodePort', PORT));
  },

  EndpointSubset(subset, { addresses }) {
    if (!addresses?.length) subset.exactlyOne('addresses', 'notReadyAddresses');
    judgePortNames(subset);
  },
  EndpointAddress: (address) =>
    address.must('ip', ROUTABLE_IP).may('hostname', DNS_LABEL).given('nodeName', DNS_SUBDOMAIN),
  EndpointPort: (port) => port.must('port', PORT).given('appProtocol', LABEL_KEY),
  'discovery.EndpointSlice'(slice, { addressType }) {
    slice.need('addressType').atMost('endpoints', 1000).unique('ports', 'name');
    const ofFamily = format(
      (value) => ROUTABLE_IP.accepts(value) && `IPv${ipFamilyOf(value)}` === addressType,
      `${ROUTABLE_IP.fix} It must be of the slice's addressType.`,
    );
    for (const endpoint of slice.each('endpoints')) {
      endpoint.must('addresses', addressType === 'FQDN' ? HOST : ofFamily).atMost('addresses', 100);
      endpoint.given('hostname', DNS_LABEL).given('nodeName', DNS_SUBDOMAIN);
    }
  },
  'discovery.EndpointPort': (port) => port.given('name', orEmpty(DNS_LABEL)).given('appProtocol', LABEL_KEY),
};
