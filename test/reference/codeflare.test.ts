import * as fs from 'node:fs';
import * as path from 'node:path';
import { Duration } from 'cdk8s';
import { Certificates, InstallMethod } from '../../src/constructs/operator';
import { CodeFlareOperator, InstaScale, Mcad } from '../../src/constructs/vendors/codeflare';
import { ObjectSet } from '../../src/core/kube/object-set';
import { codeFlare } from '../../src/core/vendors/codeflare';
import { RELEASES } from '../../src/core/vendors/codeflare/releases';
import { documentsIn, readObjects } from '../../src/core/yaml/read';
import { configMap } from '../core/vendors/codeflare/support';
import { findingsIn } from '../support/check';
import { readTree, reference, tempFolder } from '../support/files';
import { captureWarnings, newChart, only } from '../support/synth';

const warnings = captureWarnings();
const upstream = (...parts: string[]) => reference('codeflare', ...parts);
const textOf = (...parts: string[]) => fs.readFileSync(upstream(...parts), 'utf8');
const objectsIn = (...parts: string[]): any[] => readObjects(upstream(...parts)).map(({ object }) => object);
const VERSIONS: any[] = JSON.parse(textOf('versions.json'));

function install(version: string, props: any = {}) {
  const chart = newChart();
  new CodeFlareOperator(chart, 'codeflare', { bundle: upstream(`v${version}`, 'bundle'), ...props });
  return chart.toJson();
}

describe('the table of releases', () => {
  test('holds every tag, in order', () => {
    expect(RELEASES.map(({ version }) => `v${version}`)).toEqual(VERSIONS.map(({ operator }) => operator));
  });

  test.each(VERSIONS)("$operator has upstream's CSV name, AppWrapper API, images and fields", (facts) => {
    const chart = newChart();
    const operator = new CodeFlareOperator(chart, 'codeflare', { version: facts.operator.slice(1) });
    const appWrappers = facts.publishedCsv.ownedCrds.find((crd: string) => crd.startsWith('appwrappers.'));
    expect(operator.csvName).toBe(facts.publishedCsv.name);
    expect(operator.appWrapperApiVersion).toBe(appWrappers?.replace('appwrappers.', ''));

    for (const [Kind, kind] of [
      [Mcad, 'MCAD'],
      [InstaScale, 'InstaScale'],
    ] as const) {
      const name = kind.toLowerCase();
      if (!facts.defaultImages) {
        expect(() => new Kind(chart, name, { operator })).toThrow(`has no ${kind} kind`);
        continue;
      }
      const image = facts.defaultImages[name].replace(':v.', ':v');
      const [object] = new Kind(chart, name, { operator }).apiObjects;
      expect(object.toJson().spec.controllerImage).toBe(facts.controllerImageField[kind] ? image : undefined);
      const objects = new ObjectSet(chart.toJson().map((json) => ({ object: json, origin: {} })));
      expect(codeFlare.operands!(objects).at(-1)!.workload.spec.template.spec.containers[0].image).toBe(image);
    }
  });
});

const RECORDINGS = fs.readdirSync(upstream('v0.2.3/operands')).flatMap((file) => /^(.*)\.yaml$/.exec(file)?.[1] ?? []);

test.each(RECORDINGS)(
  '%s: the construct gives the recorded resource, and its operand the recorded Deployment',
  (name) => {
    const { submitted } = JSON.parse(textOf('v0.2.3/operands', `${name}.input.json`));
    const deployment = only(objectsIn('v0.2.3/operands', `${name}.yaml`), 'Deployment');
    const chart = newChart();
    const operator = new CodeFlareOperator(chart, 'codeflare', { version: '0.2.3' });
    const props = {
      operator,
      ...submitted.metadata,
      ...submitted.spec,
      agentConfigs: submitted.spec.agentConfigs?.split(','),
    };
    new (submitted.kind === 'MCAD' ? Mcad : InstaScale)(chart, 'resource', props);

    const written = only(chart.toJson(), submitted.kind);
    const controllerImage = deployment.spec.template.spec.containers[0].image;
    expect(written).toEqual({ ...submitted, spec: { ...submitted.spec, controllerImage } });
    for (const object of [submitted, written]) {
      expect(codeFlare.operands!(new ObjectSet([{ object, origin: {} }]))[0].workload).toEqual(deployment);
    }
  },
);

test.each([
  ['mcad', 'mcads'],
  ['instascale', 'instascales'],
])('%s-all-fields has every field of the CRD', (name, plural) => {
  const [crd] = objectsIn('v0.2.3/bundle/manifests', `codeflare.codeflare.dev_${plural}.yaml`);
  const { submitted } = JSON.parse(textOf('v0.2.3/operands', `${name}-all-fields.input.json`));
  expect(Object.keys(submitted.spec).sort()).toEqual(
    Object.keys(crd.spec.versions[0].schema.openAPIV3Schema.properties.spec.properties),
  );
});

test("the typed config can say all that upstream's default file does", () => {
  const stock = documentsIn(textOf('v1.16.0/default-config.yaml'), 'config.yaml')[0].object;
  const { faultTolerance, autopilot, ...options } = stock.appwrapper.Config;
  const mapValues = (record: object, convert: (value: any) => unknown) =>
    Object.fromEntries(Object.entries(record).map(([key, value]) => [key, convert(value)]));
  delete stock.leaderElection.leaderElect;
  const config = {
    ...stock,
    leaderElection: mapValues(stock.leaderElection, (value) => (value === '0s' ? Duration.seconds(0) : value)),
    appwrapper: {
      ...options,
      enabled: stock.appwrapper.enabled,
      faultTolerance: mapValues(faultTolerance, (value) => (value > 1e9 ? Duration.seconds(value / 1e9) : value)),
      autopilot: {
        ...autopilot,
        resourceTaints: mapValues(autopilot.resourceTaints, (taints) =>
          taints.map((each: any) => `${each.key}=${each.value}:${each.effect}`),
        ),
      },
    },
  };
  const { data } = only(install('1.16.0', { config }), 'ConfigMap', 'codeflare-operator-config');
  expect(documentsIn(data['config.yaml'], 'config.yaml')[0].object).toEqual(stock);
});

test.each(['0.2.3', '1.16.0'])("upstream's own install of %s, with its default config, breaks no rule", (version) => {
  const objects = [...objectsIn(`v${version}/install.yaml`), configMap(textOf('v1.16.0/default-config.yaml'))];
  expect(findingsIn(objects).filter(({ ruleId }) => ruleId.startsWith('codeflare-'))).toEqual([]);
});

describe("from the user's bundle", () => {
  test.each(['0.2.3', '1.16.0'])("with no OLM, %s has upstream's pod and CRDs, and owns no namespace", (version) => {
    const [ours, theirs] = [install(version), objectsIn(`v${version}/install.yaml`)];
    const [pod, stock] = [ours, theirs].map(
      (objects) => only(objects, 'Deployment', 'codeflare-operator-manager').spec.template.spec,
    );
    pod.containers[0].env &&= pod.containers[0].env.filter(({ name }: any) => !name.endsWith('_IMAGE'));
    stock.containers[0].image = `quay.io/project-codeflare/codeflare-operator:v${version}`;
    expect(pod).toEqual(stock);
    const namesOf = (objects: any[], kind: string) =>
      objects
        .filter((object) => object.kind === kind)
        .map(({ metadata }) => metadata.name)
        .sort();
    for (const kind of ['CustomResourceDefinition', 'Service', 'Secret', 'ConfigMap', 'ServiceAccount']) {
      expect(namesOf(ours, kind)).toEqual(namesOf(theirs, kind));
    }
    expect(namesOf(ours, 'Namespace')).toEqual([]);
    expect(warnings).toEqual([]);
  });

  test('with no OLM, 1.16.0 has its webhooks under the names that are compiled in, and needs no cert-manager', () => {
    const ours = install('1.16.0', { namespace: 'ops' });
    for (const kind of ['MutatingWebhookConfiguration', 'ValidatingWebhookConfiguration']) {
      const { metadata, webhooks } = only(objectsIn('v1.16.0/install.yaml'), kind);
      for (const { clientConfig } of webhooks) Object.assign(clientConfig.service, { namespace: 'ops', port: 443 });
      expect(only(ours, kind, metadata.name).webhooks).toEqual(webhooks);
    }
    expect(JSON.stringify(ours)).not.toContain('cert-manager');
  });

  test("another source of certificates gets other names, and leaves the operator's Secret to it", () => {
    const ours = install('1.16.0', { certificates: Certificates.certManager() });
    expect(only(ours, 'Certificate').spec.secretName).not.toBe(only(ours, 'Secret').metadata.name);
    expect(only(ours, 'MutatingWebhookConfiguration').metadata.name).not.toContain('webhook-configuration');
  });

  test.each(Object.values(InstallMethod))('as %s in another namespace, the binding to edit follows', (method) => {
    const objects = install('0.2.3', { install: method, namespace: 'ops' });
    expect(
      only(objects, 'ClusterRoleBinding', 'codeflare-operator-manager-edit-rolebinding').subjects[0].namespace,
    ).toBe('ops');
  });

  test('as a CSV, 1.16.0 lists its operand images, and its ConfigMap comes first', () => {
    const objects = install('1.16.0', {
      install: InstallMethod.CSV,
      config: {},
      oauthProxyImage: 'example.com/proxy:1',
    });
    const csv = only(objects, 'ClusterServiceVersion', 'codeflare-operator.v1.16.0');
    const { metadata, spec } = csv.spec.install.spec.deployments[0].spec.template;
    const images = spec.containers[0].env.slice(1).map(({ value }: any) => value);
    expect(images).toEqual([expect.stringContaining('ubi9@sha256:'), 'example.com/proxy:1']);
    expect(csv.spec.relatedImages.map(({ image }: any) => image)).toEqual(expect.arrayContaining(images));
    expect(Object.keys(metadata.annotations)).toContain('cdk8s-operator-kit/config-digest');
    expect(objects.indexOf(only(objects, 'ConfigMap', 'codeflare-operator-config'))).toBeLessThan(objects.indexOf(csv));
    expect(warnings).toEqual([]);
  });

  test('an operand image that the bundle sets is kept', () => {
    const files = readTree(upstream('v1.16.0/bundle'));
    const csv = path.join('manifests', 'codeflare-operator.clusterserviceversion.yaml');
    files[csv] = files[csv].replace(
      /( +)- name: NAMESPACE/,
      '$1- {name: OAUTH_PROXY_IMAGE, value: "example.com/own:1"}\n$&',
    );
    const [container] = only(install('1.16.0', { bundle: tempFolder(files) }), 'Deployment').spec.template.spec
      .containers;
    expect(container.env).toContainEqual({ name: 'OAUTH_PROXY_IMAGE', value: 'example.com/own:1' });
  });

  test.each([
    [{ version: '0.2.2' }, /version is "0.2.2". The bundle in .* is 0.2.3/],
    [{ source: 'mirror' }, /source is "mirror". A bundle is installed with no catalog/],
  ])('%j beside it is refused', (props, message) => {
    expect(() => install('0.2.3', props)).toThrow(message);
  });

  test("another operator's bundle is refused", () => {
    const files = Object.entries(readTree(upstream('v0.2.3/bundle')));
    const bundle = tempFolder(
      Object.fromEntries(files.map(([name, text]) => [name, text.replaceAll('codeflare-operator', 'other')])),
    );
    expect(() => install('0.2.3', { bundle })).toThrow("It holds other.v0.2.3. Give CodeFlare's bundle");
  });
});
