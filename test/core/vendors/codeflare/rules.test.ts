import { ObjectSet } from '../../../../src/core/kube/object-set';
import { codeFlare } from '../../../../src/core/vendors/codeflare';
import { findingsIn } from '../../../support/check';
import { appWrapper, configMap, instaScale, mcad, subscription } from './support';

const findings = (objects: any[]) => findingsIn(objects).filter(({ ruleId }) => ruleId.startsWith('codeflare-'));
const image = (tag: string) => ({ controllerImage: `registry.example.com/mcad:${tag}` });
const V1BETA2 = 'workload.codeflare.dev/v1beta2';

const csv = (version: string) => ({
  apiVersion: 'operators.coreos.com/v1alpha1',
  kind: 'ClusterServiceVersion',
  metadata: { name: `codeflare-operator.v${version}`, namespace: 'openshift-operators' },
});
const deployment = (reference: string) => ({
  apiVersion: 'apps/v1',
  kind: 'Deployment',
  metadata: { name: 'codeflare-operator-manager', namespace: 'ops' },
  spec: { template: { spec: { containers: [{ name: 'manager', image: reference }] } } },
});

type Cases = { accepts: Record<string, any[]>; rejects: Record<string, [any[], 'error' | 'warning', RegExp]> };

const CASES: Record<string, Cases> = {
  'codeflare-kind-removed': {
    accepts: {
      '0.2.3': [subscription('0.2.3'), mcad(), instaScale()],
      'an operator that is not among the objects': [mcad()],
      'an unknown release': [subscription('9.0.0'), mcad()],
      "a tag of the user's own image": [deployment('example.com/my-build:1.16.0'), mcad()],
    },
    rejects: {
      'a Subscription at the next release': [[subscription('1.0.0-rc.1'), mcad()], 'error', /version to 0\.2\.3/],
      'a CSV at 1.16.0': [[csv('1.16.0'), instaScale()], 'error', /1\.16\.0 has no InstaScale/],
      'a mirrored Deployment': [[deployment('example.com/q/codeflare-operator:v1.2.0'), mcad()], 'error', /1\.2\.0/],
    },
  },
  'codeflare-field-too-new': {
    accepts: {
      "MCAD's image on 0.0.5": [subscription('0.0.5'), mcad(image('a'))],
      "InstaScale's image on 0.0.4": [subscription('0.0.4'), instaScale(image('a'))],
    },
    rejects: {
      "MCAD's image on 0.0.4": [
        [subscription('0.0.4'), mcad(image('a'))],
        'error',
        /controllerImage.*0\.0\.5 or later/,
      ],
      'machine pools on 0.0.1': [[subscription('0.0.1'), instaScale({ useMachinePools: true })], 'error', /0\.0\.4 or/],
    },
  },
  'codeflare-node-targeting': {
    accepts: { resources: [mcad({ controllerResources: { limits: { cpu: '1' } } })] },
    rejects: {
      'a selector': [[mcad({ nodeSelector: { a: 'b' } })], 'error', /spec\/nodeSelector.*steer the whole namespace/],
      tolerations: [[instaScale({ tolerations: [] })], 'error', /spec\/tolerations/],
    },
  },
  'codeflare-zero-reverted': {
    accepts: { '-1 and 1': [mcad({ podCreationTimeout: -1 }), instaScale({ maxScaleoutAllowed: 1 })] },
    rejects: {
      'a timeout of 0': [[mcad({ podCreationTimeout: 0 })], 'error', /default of -1 comes back/],
      'a limit of 0': [[instaScale({ maxScaleoutAllowed: 0 })], 'error', /default of 15 comes back/],
    },
  },
  'codeflare-placeholder-tag': {
    accepts: { 'a development build': [mcad(image('v0.0.0-dev'))] },
    rejects: {
      'release-v0.0.0': [[mcad(image('release-v0.0.0'))], 'error', /mcad-controller:release-v1\.34\.1/],
      'v0.0.0': [[subscription('0.1.0'), instaScale(image('v0.0.0'))], 'error', /instascale-controller:v0\.0\.6/],
    },
  },
  'codeflare-name-too-long': {
    accepts: { 'the longest names': [mcad({}, { name: 'a'.repeat(58) }), instaScale({}, { name: 'a'.repeat(52) })] },
    rejects: { 'one character more': [[instaScale({}, { name: 'a'.repeat(53) })], 'error', /at most 52/] },
  },
  'codeflare-mcad-api-group': {
    accepts: {
      'a later MCAD on 0.2.3': [subscription('0.2.3'), mcad(image('release-v1.35.0'))],
      'an earlier one on 0.2.2': [subscription('0.2.2'), mcad(image('main-v1.30.0'))],
      'a patched 1.34.1': [subscription('0.2.3'), mcad(image('v1.34.1-fix2'))],
      "a version of the user's own": [subscription('0.2.3'), mcad(image('1.0.0'))],
      'a tag with no version': [subscription('0.2.3'), mcad(image('latest'))],
    },
    rejects: {
      '1.34.0 on 0.2.3': [
        [subscription('0.2.3'), mcad(image('release-v1.34.0'))],
        'warning',
        /watches .* mcad\.ibm\.com/,
      ],
      '1.34.1 on 0.2.2': [[subscription('0.2.2'), mcad(image('release-v1.34.1'))], 'warning', /or CodeFlare 0\.2\.3/],
      'a pinned main build': [
        [csv('0.2.3'), mcad(image(`main-v1.30.0@sha256:${'a'.repeat(64)}`))],
        'warning',
        /1\.30\.0 w/,
      ],
    },
  },
  'codeflare-no-effect': {
    accepts: { 'the defaults': [mcad({ enableMonitoring: true, multiCluster: false })] },
    rejects: {
      'monitoring off': [[instaScale({ enableMonitoring: false })], 'warning', /back into true/],
      multiCluster: [[mcad({ multiCluster: true })], 'warning', /dispatcherMode/],
    },
  },
  'codeflare-missing-spec': {
    accepts: { 'an empty spec': [mcad({})] },
    rejects: { 'no spec': [[instaScale(null)], 'warning', /scale-out limit of 0/] },
  },
  'codeflare-name-collision': {
    accepts: {
      'one name for two kinds': [mcad(), instaScale({}, { namespace: 'team-b' })],
      'two MCADs in one namespace': [mcad(), mcad({}, { name: 'other' })],
      'one object twice, which another rule reports': [instaScale(), instaScale()],
    },
    rejects: {
      'one name in two namespaces': [
        [mcad(), mcad({}, { namespace: 'b' })],
        'error',
        /MCAD b\/batch.*MCAD team-a\/batch/,
      ],
      'two InstaScales in one': [[instaScale(), instaScale({}, { name: 'b' })], 'error', /instascale-config/],
    },
  },
  'codeflare-subscription-not-held': {
    accepts: { 'automatic upgrades with no MCAD': [subscription('1.16.0', { installPlanApproval: 'Automatic' })] },
    rejects: {
      'automatic upgrades': [[subscription('0.2.3', { installPlanApproval: undefined }), mcad()], 'warning', /Manual/],
      'no starting CSV': [[subscription('0.2.3', { startingCSV: undefined }), mcad()], 'warning', /v0\.2\.3/],
    },
  },
  'codeflare-config': {
    accepts: {
      'keys in any case': [
        subscription('1.16.0'),
        configMap('AppWrapper: {config: {faultTolerance: {resetPause: 5}}}'),
      ],
      'an empty file under another key': [configMap({ other: '' })],
      "an earlier release's sections": [subscription('1.2.0'), configMap('mcad: {preemption: true}')],
    },
    rejects: {
      'two keys': [[configMap({ a: '', b: '' })], 'error', /exactly one key/],
      'no key': [[configMap(undefined)], 'error', /exactly one key/],
      'broken YAML': [[configMap('a: "b')], 'error', /quote opens here/],
      'a duration with a unit': [
        [configMap('appwrapper: {Config: {faultTolerance: {resetPause: 5m}}}')],
        'error',
        /nanosec/,
      ],
      'a lease with no unit': [[configMap('leaderElection: {leaseDuration: 15}')], 'error', /"15s"/],
      'options beside enabled': [[configMap('appwrapper: {autopilot: {}}')], 'warning', /under appwrapper\.Config/],
      'a misspelt key': [
        [subscription('1.16.0'), configMap('kuberay: {ingressDomian: a}')],
        'warning',
        /is ingressDomain/,
      ],
    },
  },
  'codeflare-appwrapper-api': {
    accepts: {
      'the old group on 0.2.2': [subscription('0.2.2'), appWrapper('mcad.ibm.com/v1beta1')],
      'any beside a release that has none': [subscription('1.3.0'), appWrapper(V1BETA2)],
    },
    rejects: {
      'the old group on 0.2.3': [
        [subscription('0.2.3'), appWrapper('mcad.ibm.com/v1beta1')],
        'error',
        /codeflare\.dev\/v1beta1/,
      ],
    },
  },
  'codeflare-appwrapper-disabled': {
    accepts: {
      'the controller on': [subscription('1.16.0'), configMap('appwrapper: {enabled: true}'), appWrapper(V1BETA2)],
      "AppWrapper's own controller": [appWrapper(V1BETA2)],
    },
    rejects: {
      'the default': [[subscription('1.16.0'), appWrapper(V1BETA2)], 'warning', /appwrapper\.enabled to true/],
    },
  },
};

test('every rule has cases', () => {
  expect(codeFlare.rules!.map(({ id }) => id).sort()).toEqual(Object.keys(CASES).sort());
});

describe.each(Object.entries(CASES))('%s', (ruleId, { accepts, rejects }) => {
  test.each(Object.entries(accepts))('accepts %s', (_, objects) => {
    expect(findings(objects)).toEqual([]);
  });

  test.each(Object.entries(rejects))('rejects %s', (_, [objects, severity, text]) => {
    expect(findings(objects)).toEqual([
      expect.objectContaining({ ruleId, severity, text: expect.stringMatching(text) }),
    ]);
  });
});

test.each([[7], ['text'], [[]], [{ controllerImage: 7, template: 7 }], [null]])(
  'nothing throws on a spec of %j',
  (spec) => {
    const broken = [mcad(), instaScale(), subscription('0.2.3'), deployment('a')].map((object) => ({
      ...object,
      spec,
    }));
    const objects = new ObjectSet(
      [...broken, configMap(spec), configMap({ a: spec })].map((object) => ({ object, origin: {} })),
    );
    expect(() => {
      codeFlare.rules!.forEach((rule) => [
        ...rule.check({ objects, operands: codeFlare.operands!(objects), nodePools: [] }),
      ]);
      codeFlare.upgradeEffects!(objects, objects);
    }).not.toThrow();
  },
);
