import { DNS_SUBDOMAIN, LABEL_KEY } from '../../../kube/names';
import { JsonObject } from '../../../util/json';
import { AMOUNT, atLeast, between, DRIVER_NAME, FILLED, format, oneOf, POSITIVE_AMOUNT } from '../formats';
import { Place, TypeRules } from '../place';

/** Every other field of a PersistentVolume's spec is a source. */
const VOLUME_SETTINGS =
  'accessModes capacity claimRef mountOptions nodeAffinity persistentVolumeReclaimPolicy storageClassName volumeAttributesClassName volumeMode';
const DRIVER = format((value) => LABEL_KEY.accepts(value.toLowerCase()), LABEL_KEY.fix);

function judgeAccess(spec: Place, { accessModes = [], volumeMode }: JsonObject): void {
  spec.need('accessModes').may('storageClassName', DNS_SUBDOMAIN);
  if (volumeMode === '') spec.need('volumeMode');
  if (accessModes.includes('ReadWriteOncePod') && new Set(accessModes).size > 1) {
    spec.refuse('accessModes', 'ReadWriteOncePod goes with no other mode.', 'Keep it alone, or remove it.');
  }
}

function judgeDataSource(source: Place): void {
  source.need('name', 'kind').may('apiGroup', DNS_SUBDOMAIN);
  if (!source.value.apiGroup && source.value.kind && source.value.kind !== 'PersistentVolumeClaim') {
    source.refuse('kind', 'In the core group, only a PersistentVolumeClaim can be a source.', 'Set apiGroup.');
  }
}

function judgeDataSources(spec: Place, { dataSource, dataSourceRef }: JsonObject): void {
  const isClaim = spec.inspection.kind === 'PersistentVolumeClaim';
  // A claim loses a source in another namespace, which is gated, and a lone dataSource of a kind that it cannot use.
  if (dataSourceRef?.namespace) return;
  if (dataSourceRef) judgeDataSource(spec.at('dataSourceRef'));
  if (!dataSource) return;
  const isUsable = /^(\/PersistentVolumeClaim|snapshot\.storage\.k8s\.io\/VolumeSnapshot)$/.test(
    `${dataSource.apiGroup ?? ''}/${dataSource.kind}`,
  );
  if (!isClaim || dataSourceRef || isUsable) judgeDataSource(spec.at('dataSource'));
  if (dataSourceRef && ['apiGroup', 'kind', 'name'].some((field) => dataSource[field] !== dataSourceRef[field])) {
    spec.refuse('dataSource', 'It differs from dataSourceRef.', 'Keep one of the two.');
  }
}

export const STORAGE: TypeRules = {
  PersistentVolumeClaim: (claim) => claim.need('spec'),
  PersistentVolumeClaimSpec(spec, value) {
    judgeAccess(spec.may('volumeAttributesClassName', DNS_SUBDOMAIN), value);
    spec.at('resources').at('requests').must('storage', POSITIVE_AMOUNT);
    judgeDataSources(spec, value);
  },
  PersistentVolume: (volume) => volume.need('spec'),
  PersistentVolumeSpec(spec, value) {
    if (spec.inspection.kind !== 'PersistentVolume') return;
    judgeAccess(spec.given('volumeAttributesClassName', DNS_SUBDOMAIN), value);
    spec.entries('capacity', oneOf('storage')).at('capacity').must('storage', POSITIVE_AMOUNT);
    const sources = Object.keys(value).filter((field) => !VOLUME_SETTINGS.split(' ').includes(field));
    if (sources.length === 0) spec.refuse([], 'The volume has no source.', 'Set one, such as csi, nfs or local.');
    spec.atMostOne(...sources);
    if (value.local) spec.need('nodeAffinity');
    if (!value.csi) spec.absent('unless the source is csi', 'volumeAttributesClassName');
    if (value.hostPath?.path === '/' && value.persistentVolumeReclaimPolicy === 'Recycle') {
      spec.refuse('persistentVolumeReclaimPolicy', "It would wipe the host's root.", 'Use Retain.');
    }
  },
  VolumeNodeAffinity: (affinity) => affinity.need('required'),

  'storage.StorageClass'(storageClass) {
    storageClass.must('provisioner', DRIVER).entries('parameters', FILLED).atMost('parameters', 512);
    storageClass
      .may('reclaimPolicy', oneOf('Delete', 'Retain'))
      .given('volumeBindingMode', oneOf('Immediate', 'WaitForFirstConsumer'));
    const terms = new Set<string>();
    for (const term of storageClass.each('allowedTopologies')) {
      if (terms.size === terms.add(JSON.stringify(term.value)).size) {
        term.refuse([], 'An earlier term is the same.', 'Keep one.');
      }
    }
  },
  TopologySelectorTerm: (term) => term.need('matchLabelExpressions').unique('matchLabelExpressions', 'key'),
  TopologySelectorLabelRequirement: (requirement) => requirement.must('key', LABEL_KEY).need('values').unique('values'),
  'storage.VolumeAttributesClass'(attributes, { parameters = {} }) {
    attributes.must('driverName', DRIVER).entries('parameters', FILLED, FILLED).atMost('parameters', 512);
    if (Object.keys(parameters).length === 0) {
      attributes.refuse('parameters', 'The class has none.', 'Give at least one.');
    }
  },
  'storage.CSIDriverSpec'(spec) {
    spec.given('fsGroupPolicy', oneOf('ReadWriteOnceWithFSType', 'File', 'None'));
    spec
      .given('volumeLifecycleModes', oneOf('Persistent', 'Ephemeral'))
      .given('nodeAllocatableUpdatePeriodSeconds', atLeast(10));
    const audiences = new Set<string>();
    for (const request of spec.each('tokenRequests')) {
      request.given('expirationSeconds', between(600, 2 ** 32));
      if (audiences.size === audiences.add(request.value.audience ?? '').size) {
        request.refuse('audience', 'An earlier request has it too.', 'Keep one.');
      }
    }
  },
  'storage.CSINodeDriver': (driver) => driver.must('name', DRIVER_NAME).need('nodeID').given('topologyKeys', LABEL_KEY),
  'storage.CSIStorageCapacity': (capacity) =>
    capacity.must('storageClassName', DNS_SUBDOMAIN).given('capacity', AMOUNT),
  'storage.VolumeAttachmentSpec'(spec) {
    spec
      .need('attacher')
      .must('nodeName', DNS_SUBDOMAIN)
      .at('source')
      .exactlyOne('persistentVolumeName', 'inlineVolumeSpec');
  },
};
