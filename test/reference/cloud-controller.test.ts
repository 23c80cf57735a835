import * as fs from 'node:fs';
import { identityOf } from '../../src/core/kube/object';
import { containersOf, podTemplatesOf } from '../../src/core/kube/pods';
import { readObjects } from '../../src/core/yaml/read';
import { runScript, synthManager } from '../constructs/vendors/cloud-controller/support';
import { reference, tempFile } from '../support/files';
import { captureWarnings, only } from '../support/synth';

const warnings = captureWarnings();
const upstream = (...parts: string[]) => reference('cloud-controller', ...parts);
const objectsIn = (...parts: string[]): any[] => readObjects(upstream(...parts)).map(({ object }) => object);
const jsonIn = (...parts: string[]) => JSON.parse(fs.readFileSync(upstream(...parts), 'utf8'));
const byIdentity = (objects: any[]) => Object.fromEntries(objects.map((object) => [identityOf(object), object]));

const API_ADDRESS = 'KUBERNETES_SERVICE_HOST=api.example.com\n';
const HOST_FILES = {
  'etc/kubernetes/apiserver-url.env': API_ADDRESS,
  'etc/cloud-config/apiserver-url.env': API_ADDRESS,
  'etc/merged-cloud-config/.keep': '',
};

/** A script counts by what it does, with the host's address file and without. */
function behaviourOf(container: any) {
  return [{}, HOST_FILES].map((files) => {
    const { argv, env, root } = runScript(container, files);
    return { argv, env, handsOver: fs.existsSync(`${root}/etc/merged-cloud-config/apiserver-url.env`) };
  });
}

/** Takes out the wording, which is our own: that of scripts, and of an admission policy's refusals. */
function withoutWording(object: any) {
  for (const container of podTemplatesOf(object).flatMap(({ template }) => containersOf(template.spec))) {
    if (container.command[0] === '/bin/bash') container.command[2] = behaviourOf(container);
  }
  for (const validation of object.spec?.validations ?? []) {
    for (const field of ['message', 'messageExpression']) validation[field] &&= 'present';
  }
  return object;
}

/** Mends what only worked because upstream applies typed objects. */
function mended(object: any) {
  object.apiVersion = object.apiVersion.replace('core/v1', 'v1').replace('k8s.io/v1beta1', 'k8s.io/v1');
  delete object.status;
  delete object.metadata.creationTimestamp;
  if (object.kind === 'Service') delete object.spec.ports[0].targetPort;
  return object;
}

function propsOf({ images, infrastructureStatus: status, tlsProfile, proxy }: any) {
  const { type, azure } = status.platformStatus;
  return {
    platform: azure?.cloudName === 'AzureStackCloud' ? 'AzureStackHub' : type,
    images: undefined,
    imagesFile: tempFile(JSON.stringify(images), 'images.json'),
    infrastructureName: status.infrastructureName,
    singleReplica: status.controlPlaneTopology === 'SingleReplica',
    tlsProfile,
    proxy: proxy && { ...proxy.status, noProxy: proxy.status.noProxy.split(',') },
  };
}

/** What OpenShift installs beside the rendered objects, without the marks of its release payload. */
function installedBeside(platform: string) {
  const files = fs.readdirSync(upstream('operator-manifests'));
  const wanted = files.filter((name) => /_00_|_03_/.test(name) || (platform === 'OpenStack' && name.includes('_04_')));
  const objects = wanted.flatMap((name) => objectsIn('operator-manifests', name));
  for (const { metadata } of objects) {
    const kept = Object.entries(metadata.annotations).filter(([key]) => !/^(capability|include)\./.test(key));
    metadata.annotations = kept.length > 0 ? Object.fromEntries(kept) : undefined;
  }
  return objects.filter(
    ({ metadata: { name } }) =>
      !name.endsWith('-operator') && (name !== 'cloud-node-manager' || /^Azure/.test(platform)),
  );
}

const RECORDINGS = fs.readdirSync(upstream('rendered')).flatMap((file) => /^(.*)\.yaml$/.exec(file)?.[1] ?? []);

test('the recordings cover all nine platforms', () => {
  const platforms = RECORDINGS.map((name) => propsOf(jsonIn('rendered', `${name}.input.json`)).platform);
  expect(new Set(platforms).size).toBe(9);
});

test.each(RECORDINGS)('%s is matched, and only its namespace, RBAC and two ConfigMaps are added', (name) => {
  const props = propsOf(jsonIn('rendered', `${name}.input.json`));
  const objects = synthManager(props);
  const recorded = [...objectsIn('rendered', `${name}.yaml`).map(mended), ...installedBeside(props.platform)];

  const configMaps = objects.filter(({ kind }) => kind === 'ConfigMap');
  const rest = objects.filter(({ kind }) => kind !== 'ConfigMap');
  expect(byIdentity(rest.map(withoutWording))).toEqual(byIdentity(recorded.map(withoutWording)));
  expect(rest).toHaveLength(recorded.length);
  expect(configMaps.map(({ metadata }) => metadata.name)).toEqual(['cloud-conf', 'ccm-trusted-ca']);
  expect(warnings).toEqual([]);
});

test.each(['AWS', 'Azure'])("the bootstrap Pod of %s is matched, with images from upstream's ConfigMap", (platform) => {
  const imagesFile = upstream('bootstrap-2021', 'images.configmap.input.yaml');
  const objects = synthManager({ platform, bootstrap: true, images: undefined, imagesFile });
  const recorded = objectsIn('bootstrap-2021', `${platform.toLowerCase()}-cloud-controller-manager-pod.yaml`);
  expect(objects.map(withoutWording)).toEqual(recorded.map(mended).map(withoutWording));
});

describe("upstream's edge cases", () => {
  const cases = (pattern: RegExp): [string, any, string[]][] =>
    jsonIn('edge-cases.json')
      .filter((entry: any) => pattern.test(entry.case))
      .map((entry: any) => [entry.case, entry, pattern.exec(entry.case)!.slice(1)]);
  const outcomeOf = (props: any) => {
    try {
      return synthManager(props).length > 0 && 'accepted';
    } catch (error) {
      return (error as Error).message;
    }
  };

  test.each(cases(/^platform type "(.*)"/))('%s is an error that lists the known ones', (_, __, [platform]) => {
    expect(() => synthManager({ platform })).toThrow(/Use one of: AWS, Azure, .*VSphere/);
  });

  test.each(cases(/^(\w+) without image key (\w+)/))('%s ends as it does upstream', (_, { ok }, [platform, key]) => {
    const imagesFile = tempFile(JSON.stringify({ ...jsonIn('images.json'), [key]: undefined }), 'images.json');
    const outcome = outcomeOf({ platform, images: undefined, imagesFile });
    expect(outcome).toMatch(ok ? /^accepted$/ : new RegExp(`${platform} needs it.*${key}`));
  });

  test.each(cases(/^(\w+) with empty infrastructureName/))('%s ends as it does upstream', (_, { ok }, [platform]) => {
    expect(outcomeOf({ platform, infrastructureName: '' })).toMatch(ok ? /^accepted$/ : /infrastructureName is ""/);
  });

  test.each(cases(/^(\w+) with (gates|VSphereMixedNodeEnv)/))(
    '%s has its flags',
    (_, { observed }, [platform, kind]) => {
      const featureGates = kind === 'gates' ? { CloudControllerManagerWebhook: true } : { VSphereMixedNodeEnv: false };
      const [container] = only(synthManager({ platform, featureGates }), 'Deployment').spec.template.spec.containers;
      expect(container.command[2].match(/--(feature-gates|node-labels)=\S*/g) ?? []).toEqual(observed);
    },
  );
});
