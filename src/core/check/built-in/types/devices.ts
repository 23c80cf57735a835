import { DNS_LABEL, DNS_SUBDOMAIN } from '../../../kube/names';
import { JsonObject } from '../../../util/json';
import { judgeExpression } from '../expressions';
import { DRIVER_NAME, format, matching, noLongerThan, NOT_NEGATIVE, oneOf, POSITIVE } from '../formats';
import { Place, TypeRule, TypeRules } from '../place';
import { judgeTemplateMetadata } from './metadata';

const MOST_ITEMS = 32;
const MOST_BYTES = 10 * 1024;

function isAttributeName(value: string): boolean {
  const [id, domain, ...more] = value.split('/').reverse();
  return more.length > 0 || (/^[A-Za-z_]\w{0,31}$/.test(id) && (domain === undefined || DRIVER_NAME.accepts(domain)));
}

const ATTRIBUTE = format(
  isAttributeName,
  'Use at most 32 letters, digits and "_", with no digit first. A domain and "/" may come before.',
);
const FULL_ATTRIBUTE = format(
  (value) => value.includes('/') && isAttributeName(value),
  'Use a domain and a name, such as "example.com/model".',
);
const POOL_NAME = format(
  (value) => value.length <= 253 && value.split('/').every(DNS_SUBDOMAIN.accepts),
  'Use DNS names joined by "/".',
);
const VERSION = matching(
  /^(?=.{0,64}$)(0|[1-9]\d*)(\.(0|[1-9]\d*)){2}(-[\dA-Za-z.-]+)?(\+[\dA-Za-z.-]+)?$/,
  'Use a semantic version, such as "1.2.3".',
);

function judgeDemand(request: Place, { allocationMode }: JsonObject): void {
  request
    .must('deviceClassName', DNS_SUBDOMAIN)
    .atMost('selectors', MOST_ITEMS)
    .may('allocationMode', oneOf('ExactCount', 'All'));
  if (allocationMode === 'All') request.forbid('when allocationMode is All', 'count');
  else request.may('count', POSITIVE);
}

const judgeDevice: TypeRule = (device, { attributes = {}, capacity = {} }) => {
  device.entries('attributes', ATTRIBUTE).entries('capacity', ATTRIBUTE);
  if (Object.keys(attributes).length + Object.keys(capacity).length > MOST_ITEMS) {
    device.refuse([], 'It has too many attributes and capacities.', `Keep at most ${MOST_ITEMS} together.`);
  }
};

/** Dynamic resource allocation. */
export const DEVICES: TypeRules = {
  'resource.DeviceClassSpec': (spec) => spec.atMost('selectors', MOST_ITEMS).atMost('config', MOST_ITEMS),
  'resource.DeviceClassConfiguration': (config) => config.need('opaque'),
  'resource.DeviceClaimConfiguration': (config) => config.need('opaque'),
  'resource.OpaqueDeviceConfiguration'(config, { parameters }) {
    config.must('driver', DRIVER_NAME);
    if (typeof parameters !== 'object' || Array.isArray(parameters) || JSON.stringify(parameters).length > MOST_BYTES) {
      config.refuse('parameters', 'The server refuses this value.', `Give a map of at most ${MOST_BYTES} bytes.`);
    }
  },
  'resource.DeviceSelector': (selector) => selector.need('cel'),
  'resource.CELDeviceSelector'(selector) {
    judgeExpression(selector.must('expression', noLongerThan(MOST_BYTES)), 'expression', ['device'], 'bool');
  },

  'resource.ResourceClaimTemplateSpec': (spec) => judgeTemplateMetadata(spec.at('metadata')),
  'resource.DeviceClaim'(claim) {
    claim.unique('requests', 'name');
    for (const field of ['requests', 'constraints', 'config']) claim.atMost(field, MOST_ITEMS);
    const names = claim.each('requests').flatMap((request) => {
      const { name } = request.value;
      return [name, ...request.each('firstAvailable').map(({ value }) => `${name}/${value.name}`)];
    });
    const request = format((name) => names.includes(name), `Name one of the claim's requests: ${names.join(', ')}.`);
    for (const user of [...claim.each('constraints'), ...claim.each('config')]) {
      user.given('requests', request).unique('requests');
    }
  },
  'resource.DeviceRequest'(request, value) {
    request.must('name', DNS_LABEL).atMost('firstAvailable', 8).unique('firstAvailable', 'name');
    // Only v1beta1 has the fields of `exactly` on the request itself.
    if (!request.type.endsWith('/v1beta1')) {
      request.exactlyOne('exactly', 'firstAvailable');
    } else if (value.firstAvailable?.length > 0) {
      request.forbid('together with firstAvailable', 'deviceClassName', 'selectors');
    } else {
      judgeDemand(request, value);
    }
  },
  'resource.ExactDeviceRequest': judgeDemand,
  'resource.DeviceSubRequest': (request, value) => judgeDemand(request.must('name', DNS_LABEL), value),
  'resource.DeviceConstraint': (constraint) => constraint.must('matchAttribute', FULL_ATTRIBUTE),

  'resource.ResourceSlice': (slice) => slice.need('spec'),
  'resource.ResourceSliceSpec'(spec, { nodeSelector, allNodes }) {
    if (allNodes === false && spec.minor >= 34) spec.absent('to false', 'allNodes');
    spec.must('driver', DRIVER_NAME).need('pool').exactlyOne('nodeName', 'nodeSelector', 'allNodes');
    spec.may('nodeName', DNS_SUBDOMAIN).atMost('devices', 128).unique('devices', 'name');
    if (nodeSelector) spec.at('nodeSelector').atMost('nodeSelectorTerms', 1);
  },
  'resource.ResourcePool'(pool) {
    pool.must('name', POOL_NAME).must('resourceSliceCount', POSITIVE).given('generation', NOT_NEGATIVE);
  },
  'resource.Device': (device, value) => judgeDevice(device.must('name', DNS_LABEL), value),
  'resource.BasicDevice': judgeDevice,
  'resource.DeviceAttribute'(attribute, value) {
    attribute.given('string', noLongerThan(64)).given('version', VERSION);
    if (Object.keys(value).length !== 1) {
      attribute.refuse([], 'It needs exactly one of bool, int, string, version.', 'Set one.');
    }
  },
};
