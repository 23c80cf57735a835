import { DNS_LABEL, DNS_SUBDOMAIN } from '../../../kube/names';
import { JsonObject } from '../../../util/json';
import { ABSOLUTE_PATH, AMOUNT, between, DRIVER_NAME, format, matching, NO_BACKSTEPS, RELATIVE_PATH } from '../formats';
import { Place, TypeRule, TypeRules } from '../place';
import { judgeTemplateMetadata } from './metadata';

const FILE_MODE = format((mode) => mode >= 0 && mode <= 0o777, 'Use a mode from 0 to 511, which is 0777 in octal.');
const FILE_PATH = format(
  (path) => RELATIVE_PATH.accepts(path) && !path.startsWith('..'),
  'Use a relative path that has no ".." in it or at its start.',
);
const BYTE = between(0, 255);

const needing =
  (...fields: string[]): TypeRule =>
  (source) =>
    source.need(...fields);

const judgeIscsi: TypeRule = (source, { chapAuthDiscovery, chapAuthSession }) => {
  const name = matching(
    /^iqn\.\d{4}-\d{2}\.[A-Za-z0-9.-]+:[^,;*&$|\s]+$|^eui.[A-Za-z0-9]{16}$|^naa.[A-Za-z0-9]{32}$/,
    'Use an iqn, eui or naa name.',
  );
  source.need('targetPortal').must('iqn', name).given('initiatorName', name).may('lun', BYTE);
  if (chapAuthDiscovery || chapAuthSession) source.need('secretRef');
};

const judgeFlex: TypeRule = (source) => {
  const option = format(
    (key) => !/(^|\.)(kubernetes|k8s)\.io(\/|$)/i.test(key),
    'Use a key outside kubernetes.io and k8s.io.',
  );
  source.need('driver').entries('options', option);
};

const judgeCinder: TypeRule = (source, { secretRef }) => {
  source.need('volumeID');
  if (secretRef) source.at('secretRef').need('name');
};

/** Holds each mount and device of a pod's containers to the pod's volumes. */
export function judgeMounts(pod: Place, containers: Place[], addedNames: readonly string[]): void {
  const volumes: JsonObject[] = pod.value.volumes ?? [];
  const names = [...volumes.map(({ name }) => name), ...addedNames];
  const judgeName = (user: Place): void => {
    if (!user.value.name || names.includes(user.value.name)) return;
    const fix = names.length > 0 ? `Add the volume, or use one of ${names.join(', ')}.` : 'Add the volume.';
    user.refuse('name', 'The pod has no volume of this name.', fix);
  };
  for (const container of containers) {
    const mounts = container.each('volumeMounts');
    mounts.forEach(judgeName);
    for (const device of container.each('volumeDevices')) {
      const { name, devicePath } = device.value;
      judgeName(device.need('name').must('devicePath', NO_BACKSTEPS));
      const volume = volumes.find((one) => one.name === name);
      if (volume && !volume.persistentVolumeClaim && !volume.ephemeral && !addedNames.includes(name)) {
        device.refuse('name', 'Only a claim can be a block device.', 'Name a volume that is a claim.');
      }
      if (mounts.some(({ value }) => value.name === name || value.mountPath === devicePath)) {
        device.refuse([], 'The container also mounts this volume or path.', 'Keep one of the two.');
      }
    }
  }
}

/** How the kinds of volume are judged, in a pod and in a PersistentVolume. */
export const VOLUMES: TypeRules = {
  Volume(volume, value) {
    volume.must('name', DNS_LABEL);
    const sources = Object.keys(value).filter((field) => field !== 'name');
    volume.atMostOne(...sources);
    // With no source it becomes an emptyDir, but the default is filled in before gated fields are dropped.
    const { field, parent } = volume;
    if (
      sources.length === 0 &&
      parent!.value[field!].some((one: JsonObject) => one?.name === value.name && one?.image)
    ) {
      volume.refuse([], 'Without its gated field, it has no source.', 'Use another kind of volume.');
    }
  },
  HostPathVolumeSource: (source) => source.must('path', NO_BACKSTEPS),
  EmptyDirVolumeSource: (source) => source.given('sizeLimit', AMOUNT),
  SecretVolumeSource: (source) => source.need('secretName').given('defaultMode', FILE_MODE),
  ConfigMapVolumeSource: (source) => source.need('name').given('defaultMode', FILE_MODE),
  KeyToPath: (item) => item.need('key').must('path', FILE_PATH).given('mode', FILE_MODE),
  DownwardAPIVolumeSource: (source) => source.given('defaultMode', FILE_MODE),
  DownwardAPIVolumeFile(file) {
    file.must('path', FILE_PATH).given('mode', FILE_MODE).exactlyOne('fieldRef', 'resourceFieldRef');
  },
  ProjectedVolumeSource(source) {
    source.given('defaultMode', FILE_MODE);
    const paths = new Set<string>();
    for (const projection of source.each('sources')) {
      for (const file of ['secret', 'configMap', 'downwardAPI'].flatMap((kind) => projection.at(kind).each('items'))) {
        if (paths.size === paths.add(file.value.path).size) {
          file.refuse('path', 'Another file of the volume has this path.', 'Change or remove one.');
        }
      }
    }
  },
  VolumeProjection: (projection) => projection.atMostOne('secret', 'configMap', 'downwardAPI', 'serviceAccountToken'),
  SecretProjection: needing('name'),
  ConfigMapProjection: needing('name'),
  ServiceAccountTokenProjection: (token) =>
    token.must('path', FILE_PATH).given('expirationSeconds', between(600, 2 ** 32)),
  PersistentVolumeClaimVolumeSource: needing('claimName'),
  EphemeralVolumeSource: needing('volumeClaimTemplate'),
  PersistentVolumeClaimTemplate: (template) => judgeTemplateMetadata(template.need('spec').at('metadata')),
  CSIVolumeSource(source, { nodePublishSecretRef }) {
    source.must('driver', DRIVER_NAME);
    if (nodePublishSecretRef) source.at('nodePublishSecretRef').must('name', DNS_SUBDOMAIN);
  },
  CSIPersistentVolumeSource(source, value) {
    source.must('driver', DRIVER_NAME).need('volumeHandle');
    for (const field of [
      'controllerPublishSecretRef',
      'controllerExpandSecretRef',
      'nodePublishSecretRef',
      'nodeExpandSecretRef',
    ]) {
      if (value[field]) source.at(field).must('name', DNS_SUBDOMAIN).must('namespace', DNS_LABEL);
    }
  },
  NFSVolumeSource: (source) => source.need('server').must('path', ABSOLUTE_PATH),
  LocalVolumeSource: (source) => source.must('path', NO_BACKSTEPS),
  ISCSIVolumeSource: judgeIscsi,
  ISCSIPersistentVolumeSource: judgeIscsi,
  FCVolumeSource(source, { targetWWNs, lun }) {
    source.exactlyOne('targetWWNs', 'wwids');
    if (targetWWNs?.length > 0 && lun !== 0) source.must('lun', BYTE);
  },
  GitRepoVolumeSource: (source) => source.need('repository').may('directory', RELATIVE_PATH),
  GCEPersistentDiskVolumeSource: (source) => source.need('pdName').may('partition', BYTE),
  AWSElasticBlockStoreVolumeSource: (source) => source.need('volumeID').may('partition', BYTE),
  AzureDiskVolumeSource: needing('diskName', 'diskURI'),
  AzureFileVolumeSource: needing('secretName', 'shareName'),
  AzureFilePersistentVolumeSource: needing('secretName', 'shareName'),
  CephFSVolumeSource: needing('monitors'),
  CephFSPersistentVolumeSource: needing('monitors'),
  CinderVolumeSource: judgeCinder,
  CinderPersistentVolumeSource: judgeCinder,
  FlexVolumeSource: judgeFlex,
  FlexPersistentVolumeSource: judgeFlex,
  FlockerVolumeSource: (source) => source.exactlyOne('datasetName', 'datasetUUID'),
  GlusterfsVolumeSource: needing('endpoints', 'path'),
  GlusterfsPersistentVolumeSource: needing('endpoints', 'path'),
  PhotonPersistentDiskVolumeSource: needing('pdID'),
  PortworxVolumeSource: needing('volumeID'),
  QuobyteVolumeSource: needing('registry', 'volume'),
  RBDVolumeSource: needing('monitors', 'image'),
  RBDPersistentVolumeSource: needing('monitors', 'image'),
  ScaleIOVolumeSource: needing('gateway', 'system', 'volumeName'),
  ScaleIOPersistentVolumeSource: needing('gateway', 'system', 'volumeName'),
  StorageOSVolumeSource: needing('volumeName'),
  StorageOSPersistentVolumeSource: needing('volumeName'),
  VsphereVirtualDiskVolumeSource: needing('volumePath'),
};
