import { parseReference } from '../../image/reference';
import { DefaultImage, NodeSuffix, VendorPlace } from '../../image/vendor';
import { KubeObject, Sourced } from '../../kube/object';
import { ObjectSet } from '../../kube/object-set';
import { SUBSCRIPTION_KIND } from '../../kube/olm';
import { InputError } from '../../util/errors';
import { isRecord, JsonObject, recordsIn, stringsIn, valueAt } from '../../util/json';
import { DEVICE_CONFIG, OPERATOR_RELEASES, OperatorRelease } from './releases';

/** A field of a DeviceConfig that names an image, and what the operator starts when it is empty. */
interface Slot {
  readonly path: readonly string[];
  readonly runs: boolean;
  readonly byDefault?: string;
}

const NEWEST = OPERATOR_RELEASES.at(-1)!;
const OPERATOR_IMAGE = /(?:^|\/)(?:amd-gpu-operator|rocm\/gpu-operator)$/;
const BASE_REGISTRY = ['spec', 'driver', 'imageBuild', 'baseImageRegistry'];
const UBUNTU_RELEASE: NodeSuffix = { shown: '<release>', on: (system) => /^ubuntu(\d.*)/.exec(system)?.[1] };

export function hasPlugin(spec: JsonObject | undefined): boolean {
  return spec?.devicePlugin?.enableDevicePlugin !== false;
}

/** The CRD's defaults reach only the maps that are there. */
export function buildsDriver(spec: JsonObject | undefined): boolean {
  return isRecord(spec?.driver) && spec.driver.enable !== false && spec.driver.driverType !== 'pf-passthrough';
}

function slotsOf({ spec: given }: KubeObject, { tag, testerTag }: OperatorRelease, isOpenShift: boolean): Slot[] {
  const spec = isRecord(given) ? given : {};
  const { driver, devicePlugin, metricsExporter } = spec;
  const isOn = (part: string): boolean => spec[part]?.enable === true;
  const slot = (path: string, runs: boolean, byDefault?: string): Slot => ({
    path: ['spec', ...path.split('.')],
    runs,
    byDefault,
  });
  const hasLabeller = isRecord(devicePlugin) && devicePlugin.enableNodeLabeller !== false;
  const hasPods =
    hasPlugin(spec) ||
    hasLabeller ||
    ['metricsExporter', 'testRunner', 'configManager', 'draDriver', 'remediationWorkflow'].some(isOn);
  const upgrades = buildsDriver(spec) && isRecord(driver.upgradePolicy) && driver.upgradePolicy.enable !== false;
  const hasWorkers = isRecord(driver) && driver.enable !== false && (driver.driverType ?? 'container') !== 'container';
  const latest = isOpenShift ? 'rhubi-latest' : 'latest';
  const labeller = isOpenShift ? 'rocm/k8s-node-labeller:rhubi-latest' : 'rocm/k8s-device-plugin:labeller-latest';
  return [
    slot('devicePlugin.nodeLabellerImage', hasLabeller, labeller),
    slot('devicePlugin.devicePluginImage', hasPlugin(spec), `rocm/k8s-device-plugin:${latest}`),
    slot('commonConfig.initContainerImage', hasPods, 'busybox:1.36'),
    slot(
      'commonConfig.utilsContainer.image',
      upgrades || hasWorkers || isOn('remediationWorkflow'),
      `docker.io/rocm/gpu-operator-utils:${latest}`,
    ),
    slot('metricsExporter.image', isOn('metricsExporter'), `docker.io/rocm/device-metrics-exporter:${tag}`),
    slot(
      'metricsExporter.rbacConfig.image',
      isOn('metricsExporter') && metricsExporter.rbacConfig?.enable === true,
      'quay.io/brancz/kube-rbac-proxy:v0.18.1',
    ),
    slot('testRunner.image', isOn('testRunner'), `docker.io/rocm/test-runner:${tag}`),
    slot('configManager.image', isOn('configManager'), `docker.io/rocm/device-config-manager:${tag}`),
    slot('draDriver.image', isOn('draDriver'), testerTag && 'rocm/k8s-gpu-dra-driver:latest'),
    slot(
      'remediationWorkflow.testerImage',
      isOn('remediationWorkflow'),
      testerTag && `docker.io/rocm/test-runner:${testerTag}`,
    ),
    slot('remediationWorkflow.configMapImage', isOn('remediationWorkflow')),
    slot(
      'driver.imageBuild.sourceImageRepo',
      buildsDriver(spec) && driver.useSourceImage === true,
      'docker.io/rocm/amdgpu-driver',
    ),
  ];
}

/** @param cluster absent for a sample, in which every image counts */
export function placesIn(object: KubeObject, cluster?: ObjectSet): VendorPlace[] {
  const places = slotsOf(object, NEWEST, false).map(({ path, runs }): VendorPlace => {
    const isPulled = path.at(-1) !== 'sourceImageRepo';
    return {
      path,
      isPulled,
      isDormant: cluster && !runs,
      isNewlyFound: !stringsIn([valueAt(object, path)])[0]?.includes(':'),
    };
  });
  // The cluster pushes the drivers that it builds to the first. The second is reached as a default is.
  const others = [['spec', 'driver', 'image'], ...(cluster ? [BASE_REGISTRY] : [])].map((path) => ({
    path,
    isMistaken: true,
  }));
  return [...places, ...others].filter(({ path }) => typeof valueAt(object, path) === 'string');
}

export function defaultsIn(objects: ObjectSet): DefaultImage[] {
  const release = operatorReleaseIn(objects);
  const isOpenShift = objects
    .ofKind(SUBSCRIPTION_KIND)
    .some(({ object }) => object.spec?.sourceNamespace === 'openshift-marketplace');
  const doubt = release
    ? undefined
    : `no known release of AMD's GPU Operator is among the objects, so its default images are taken to be those of ${NEWEST.version}, the newest known. Add the operator, or name the images in the DeviceConfig.`;
  return objects.ofKind(DEVICE_CONFIG).flatMap((at) => {
    const defaults = slotsOf(at.object, release ?? NEWEST, isOpenShift).flatMap(
      ({ path, runs, byDefault }): DefaultImage | [] =>
        runs && byDefault && !valueAt(at.object, path)
          ? { at, path, image: byDefault, doubt, write: (image) => write(at.object, path, image) }
          : [],
    );
    return [...defaults, ...(isOpenShift ? [] : baseImageOf(at))];
  });
}

/** A driver is built in the cluster, on the image of the node's own release of Ubuntu. */
function baseImageOf(at: Sourced): DefaultImage[] {
  const [registry] = stringsIn([valueAt(at.object, BASE_REGISTRY)]);
  const isDormant = !buildsDriver(at.object.spec);
  if (isDormant && !registry) return [];
  const writeRegistry = (image: string): void => {
    if (!image.endsWith('/ubuntu')) {
      throw new InputError(
        `a rule turns the driver's base image into ${image}, and the operator adds "/ubuntu:<release>" itself. Give a repository that ends in /ubuntu.`,
      );
    }
    write(at.object, BASE_REGISTRY, image.slice(0, -'/ubuntu'.length));
  };
  return [
    {
      at,
      path: BASE_REGISTRY,
      image: `${registry || 'docker.io'}/ubuntu`,
      nodeSuffix: UBUNTU_RELEASE,
      isDormant,
      write: writeRegistry,
    },
  ];
}

function write(object: JsonObject, path: readonly string[], value: string): void {
  let holder = object;
  for (const step of path.slice(0, -1)) {
    // A new devicePlugin map would bring in the CRD's default, and with it a labeller that did not run before.
    holder = holder[step] ??= step === 'devicePlugin' ? { enableNodeLabeller: false } : {};
    if (!isRecord(holder)) return;
  }
  holder[path.at(-1)!] = value;
}

/** By the tag of the operator's image, else by what its Deployment, CSV or Subscription says. */
function operatorReleaseIn(objects: ObjectSet): OperatorRelease | undefined {
  const ofPods = objects.pods.flatMap(({ owner: { object }, template }) =>
    recordsIn(template.spec.containers).flatMap(({ image }) => {
      const reference = parseReference(image);
      if (!reference || !OPERATOR_IMAGE.test(reference.name) || object.kind === 'Job') return [];
      const isRelease = /^v?\d+\.\d+\.\d+$/.test(reference.tag ?? '');
      return isRelease
        ? [reference.tag]
        : [object.spec?.version, object.metadata.labels?.['app.kubernetes.io/version']];
    }),
  );
  const ofSubscriptions = objects
    .ofKind(SUBSCRIPTION_KIND)
    .map(({ object }) => /^amd-gpu-operator\.(.*)/.exec(stringsIn([object.spec?.startingCSV])[0])?.[1]);
  const versions = stringsIn([...ofPods, ...ofSubscriptions]).map((version) => version.replace(/^v/, ''));
  return OPERATOR_RELEASES.find(({ version }) => versions.includes(version));
}
